"""What browsers and later standards added to VRML, so that a message can say whose it is.

A name with several owners is listed under the standard that has it, or else under the first browser that had it.
"""

from itertools import product

from vrmltool.language.schema.vrml97 import VRML97

_NODES = {
    "X3D": """
        Arc2D ArcClose2D BallJoint BooleanFilter BooleanSequencer BooleanToggle BooleanTrigger BoundedPhysicsModel
        CADAssembly CADFace CADLayer CADPart Circle2D ClipPlane CollidableOffset CollidableShape CollisionCollection
        CollisionSensor CollisionSpace ColorDamper ColorRGBA ComposedCubeMapTexture ComposedShader ComposedTexture3D
        ConeEmitter Contact ContourPolyline2D CoordinateDamper CoordinateDouble CoordinateInterpolator2D
        DISEntityManager DISEntityTypeMapping Disk2D DoubleAxisHingeJoint EaseInEaseOut EnvironmentLight EspduTransform
        ExplosionEmitter FillProperties FloatVertexAttribute FogCoordinate ForcePhysicsModel GeneratedCubeMapTexture
        GeoProximitySensor GeoTransform HAnimDisplacer HAnimHumanoid HAnimJoint HAnimSegment HAnimSite
        ImageCubeMapTexture ImageTexture3D IndexedQuadSet IndexedTriangleFanSet IndexedTriangleSet
        IndexedTriangleStripSet IntegerSequencer IntegerTrigger KeySensor Layer LayerSet Layout LayoutGroup LayoutLayer
        LinePickSensor LineProperties LineSet LoadSensor LocalFog Matrix3VertexAttribute Matrix4VertexAttribute
        MetadataBoolean MetadataDouble MetadataFloat MetadataInteger MetadataSet MetadataString MotorJoint MultiTexture
        MultiTextureCoordinate MultiTextureTransform NurbsOrientationInterpolator NurbsPatchSurface NurbsSet
        NurbsSurfaceInterpolator NurbsSweptSurface NurbsSwungSurface NurbsTextureCoordinate NurbsTrimmedSurface
        OrientationChaser OrientationDamper OrthoViewpoint PackagedShader ParticleSystem PhysicalMaterial PickableGroup
        PixelTexture3D PointEmitter PointPickSensor PointProperties PolylineEmitter Polypoint2D PositionChaser
        PositionChaser2D PositionDamper PositionDamper2D PositionInterpolator2D PrimitivePickSensor ProgramShader
        QuadSet ReceiverPdu Rectangle2D RigidBody RigidBodyCollection ScalarChaser ScreenFontStyle ScreenGroup
        ShaderPart ShaderProgram SignalPdu SingleAxisHingeJoint SliderJoint SplinePositionInterpolator
        SplineScalarInterpolator SquadOrientationInterpolator StaticGroup StringSensor SurfaceEmitter TexCoordDamper2D
        TextureBackground TextureCoordinate3D TextureCoordinate4D TextureCoordinateGenerator TextureProperties
        TextureTransform3D TextureTransformMatrix3D TimeTrigger TransformSensor TransmitterPdu TriangleFanSet
        TriangleSet TriangleSet2D TriangleStripSet TwoSidedMaterial UniversalJoint UnlitMaterial ViewpointGroup
        Viewport VolumeEmitter VolumePickSensor WindPhysicsModel
        AcousticProperties Analyser AudioDestination BiquadFilter BlendedVolumeStyle BoundaryEnhancementVolumeStyle
        BufferAudioSource CartoonVolumeStyle ChannelMerger ChannelSelector ChannelSplitter ColorChaser
        ComposedVolumeStyle Convolver CoordinateChaser Delay DynamicsCompressor EdgeEnhancementVolumeStyle Gain
        HAnimMotion IsoSurfaceVolumeData ListenerPointSource MicrophoneSource OpacityMapVolumeStyle OscillatorSource
        PeriodicWave ProjectionVolumeStyle ScalarDamper SegmentedVolumeData ShadedVolumeStyle
        SilhouetteEnhancementVolumeStyle SpatialSound SplinePositionInterpolator2D StreamAudioDestination
        StreamAudioSource TexCoordChaser2D TextureProjector TextureProjectorParallel ToneMappedVolumeStyle VolumeData
        WaveShaper FontLibrary HAnimPose Tangent
    """,
    "the optional amendment of 2002": """
        Contour2D CoordinateDeformer GeoCoordinate GeoElevationGrid GeoLOD GeoLocation GeoMetadata GeoOrigin
        GeoPositionInterpolator GeoTouchSensor GeoViewpoint InlineLoadControl NurbsCurve NurbsCurve2D NurbsGroup
        NurbsPositionInterpolator NurbsSurface NurbsTextureSurface Polyline2D TrimmedSurface
    """,
    "H-Anim": "Displacer Humanoid Joint Segment Site",
    "blaxxun Contact": """
        Background2D Bitmap BspGroup BspTree Camera Cell CellGroup CompositeTexture3D CullGroup DeviceSensor DrawGroup
        DrawOp Fog2 HUD Inclusion Layer2D Layer3D MenuSensor MouseSensor Occlusion Particles Polygon Portal Selection
        TextureCoordGen BlaxxunZone SharedEvent SharedObject
    """,
    "BS Contact": """
        FlashMovieTexture ImageTextureLOD Panorama StereoMovieTexture StereoTexture TouchSensor2 ViewVolume
    """,
    "Cortona": """
        AdvancedAppearance BumpMap CubeEnvironment DropSensor FlashMovie FontStyle3D GradientBackground HTMLText
        IndexedFaceSetWithEdges KbdSensor MipMap OrderedGroup Panel Position2Interpolator SphereEnvironment SplineCone
        SplineCylinder SplineElevationGrid SplineExtrusion SplineFaceSet SplineSphere Transform2D ViewportSensor ZGroup
        Circle ColorInterpolatorEx CompositeTexture2D Coordinate2D CortonaExtrusion IndexedFaceSet2D IndexedLineSet2D
        OrientationInterpolatorEx PointSet2D PositionInterpolator2DEx PositionInterpolatorEx Rectangle
        ScalarInterpolatorEx TextureTransform3
    """,
    "Cosmo Worlds": "CoHermiteOrientationInterpolator CoHermitePositionInterpolator CoKeyframeAnimation",
    "Castle Game Engine": """
        BlendMode ColorSetInterpolator CommonSurfaceShader Effect EffectPart GeneratedShadowMap ImageBackground
        IndexedTriangleMesh KambiAppearance KambiHeadLight KambiInline KambiNavigationInfo KambiOctreeProperties
        KambiTriangulation Logger OrientationInterpolator2D ProjectedTextureCoordinate RenderedTexture ScreenEffect
        ShaderTexture Teapot Text3D Toggler ValueTrigger VectorInterpolator ViewpointMirror
    """,
    "Coin3D": """
        BumpMap BumpMapCoordinate BumpMapTransform ExtSelection Listener SceneTexture2 Texture3 Texture3Transform
        TextureCombine TextureCoordinate3 TextureCoordinateCube TextureCoordinateCylinder TextureCoordinateSphere
        TextureScalePolicy TextureUnit
    """,
    "FreeWRL": "OSC_Sensor",
    "Open Inventor": """
        Annotation Array Blinker Coordinate4 File IndexedNurbsCurve IndexedNurbsSurface LevelOfDetail MultipleCopy
        PackedColor PathSwitch Pendulum ResetTransform Rotor ShapeKit Shuttle Text2 TextureCoordinateEnvironment
        TextureCoordinatePlane Units VertexProperty
    """,
}

_LIGHTS = "DirectionalLight PointLight SpotLight"
_SENSORS = "CylinderSensor PlaneSensor SphereSensor"

# For each owner: the node types that it extended, and the fields or events that it added to those types.
_FIELDS = {
    "X3D": {
        " ".join(VRML97): "metadata",
        "Appearance": "alphaCutoff alphaMode backMaterial fillProperties lineProperties pointProperties shaders",
        "AudioClip MovieTexture TimeSensor": "elapsedTime isPaused pauseTime resumeTime",
        "Background": "transparency",
        "Box Cone Cylinder Sphere Text": "solid",
        "Collision": "enabled isActive",
        "ElevationGrid IndexedFaceSet IndexedLineSet PointSet": "attrib fogCoord",
        "ImageTexture MovieTexture PixelTexture": "textureProperties",
        "Inline": "load",
        "LOD": "children forceTransitions",
        "MovieTexture TouchSensor " + _SENSORS: "description",
        "NavigationInfo": "transitionTime transitionType",
        "ProximitySensor": "centerOfRotation_changed",
        "Shape Switch LOD": "bboxCenter bboxSize",
        "Switch": "children",
        "Viewpoint": "centerOfRotation retainUserOffsets",
        _LIGHTS: "global",
        _SENSORS: "isOver",
    },
    "blaxxun Contact": {
        "ImageTexture Inline": "isLoaded unload",
        "Inline": "addChildren children removeChildren",
        "MovieTexture": "mediaTime",
    },
    "Castle Game Engine": {
        "Appearance": "blendMode effects heightMap normalMap receiveShadows shadowCaster",
        "Fog": "alternative volumetric volumetricDirection volumetricVisibilityStart",
        "ImageTexture MovieTexture Texture2": "alphaChannel",
        "Material": "fogImmune mirror reflDiffuse reflSpecular reflSpecularExp transDiffuse transSpecular "
        "transSpecularExp",
        "Viewpoint PerspectiveCamera OrthographicCamera": "direction gravityUp up",
        "WWWInline": "separate",
        # The last two fields are standard in VRML97; Castle added them to the lights of VRML 1.0.
        _LIGHTS: "kambiShadows kambiShadowsMain shadowVolumes shadowVolumesMain shadows ambientIntensity attenuation",
    },
}


def _owners_of_nodes() -> dict[str, str]:
    """The owner of each extension node, by the name of its type."""
    owners: dict[str, str] = {}
    for owner, names in _NODES.items():
        owners.update(dict.fromkeys(names.split(), owner))
    return owners


def _owners_of_fields() -> dict[tuple[str, str], str]:
    """The owner of each extension field or event, by the name of the node type and its own name."""
    owners = {}
    for owner, added in _FIELDS.items():
        for type_names, field_names in added.items():
            for type_and_field in product(type_names.split(), field_names.split()):
                owners[type_and_field] = owner
    return owners


READ_IN_VRML1 = ("Background", "Fog", "NavigationInfo", "WorldInfo")  # Some VRML 1.0 browsers read these VRML97 nodes.
EXTENSION_NODES = _owners_of_nodes()
EXTENSION_FIELDS = _owners_of_fields()
