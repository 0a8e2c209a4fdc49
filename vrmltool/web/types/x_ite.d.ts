// X_ITE's own declarations describe its public interface. This file adds the internals that the frame uses, so a name
// that is in neither is an error. Most internal objects are untyped.

import Public = require("x_ite");

type InternalName =
  | "Background" | "ExamineViewer" | "NavigationInfo" | "Sound" | "Viewpoint"
  | "Components" | "Events" | "SFNodeCache" | "Vector2" | "X3DBaseNode" | "X3DChildNode" | "X3DNode" | "X3DPrototypeInstance"
  | "FieldDefinitionArray" | "Layer" | "X3DFieldDefinition"
  | "Appearance" | "DirectionalLight" | "Fog" | "ImageTexture" | "LineProperties"
  | "MultiSampleFramebuffer" | "Material" | "ShaderRegistry" | "Shape"
  | "X3DBackgroundNode" | "X3DLayerNode" | "X3DLightNode" | "X3DPrototypeInstance" | "X3DTexture2DNode"
  | "Extrusion" | "FontStyle" | "IndexedFaceSet" | "PolygonText" | "TimeSensor" | "Triangle3" | "X3DGeometryNode"
  | "Color" | "Normal" | "TextureCoordinate" | "Transform" | "X3DSensorNode"
  | "Anchor" | "Box3" | "ComposedShader" | "FileLoader" | "Inline" | "LOD" | "Matrix4" | "MovieTexture" | "PixelTexture"
  | "Rotation4" | "Script" | "Switch" | "TraverseType" | "Vector3" | "VRMLParser" | "X3DCast" | "X3DGroupingNode"
  | "BindableList" | "CylinderSensor" | "PlaneSensor" | "ProximitySensor" | "SphereSensor" | "X3DBindableNode"
  | "X3DShapeNode" | "X3DSingleTextureNode" | "X3DObject";

interface BrowserInternals {
  _loadCount: { getValue(): number };
  _prepareEvents: Public.X3DField;
  _sensorEvents: Public.X3DField;
  addBrowserEvent(): void;
  addLoadingObject(loader: object): void;
  addTaintedField(field: { processEvent(): void }): void;
  removeLoadingObject(loader: object): void;
  getCurrentTime(): number;
  scriptMilliseconds: number;
  advanceOnlyTime(): void;
  bindViewpoint(layer: unknown, viewpoint: unknown): void;
  buttonPressEvent(x: number, y: number): void;
  buttonReleaseEvent(): void;
  createHeadlight(): any;
  createVrmlFromString(text: string): any[];
  createX3DFromURL(url: Public.MFString): Promise<Public.X3DScene & { setLive(isLive: boolean): void }>;
  finishedEvents(): Public.X3DField;
  getActiveLayer(): any;
  getAudioContext(): AudioContext;
  getBaseURL(): string;
  getBrowserLoading(): boolean;
  getCurrentViewer(): string;
  getPrivateScene(): unknown;
  getShiftKey(): boolean;
  getViewer(): { disconnect?(): void };
  getViewport(): ArrayLike<number>;
  getWorld(): unknown;
  motionNotifyEvent(x: number, y: number): void;
  nextFrame(): Promise<void>;
  set_world__(): void;
  setBaseURL(url: string): void;
  startAudioElements(): void;
}

type Internals = Record<InternalName, any> & {
  X3DBrowser: { new (element: HTMLElement): BrowserInternals & Public.X3DBrowser; prototype: object };
};

declare global {
  interface Window {
    QuickJSRaw(options: object): Promise<any>;
    X3D: Omit<typeof Public, keyof Internals> & Internals;
  }
}
