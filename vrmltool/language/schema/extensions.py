"""What browsers and later standards added to VRML, so that a message can say whose it is.

A name with several owners is listed under the standard that has it, or else under the first browser that had it.
X3D's own names are those of x3d.py. Its table is read on first use, since a standard world never needs it.
"""

from functools import cache
from itertools import product

from vrmltool.language.schema import x3d
from vrmltool.language.schema.vrml97 import VRML97

_NODES = {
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
        CenterballDragger DirectionalLightDragger DragPointDragger HandleBoxDragger JackDragger PointLightDragger
        RotateCylindricalDragger RotateDiscDragger RotateSphericalDragger Scale1Dragger Scale2Dragger
        Scale2UniformDragger ScaleUniformDragger SpotLightDragger TabBoxDragger TabPlaneDragger TrackballDragger
        TransformBoxDragger TransformerDragger Translate1Dragger Translate2Dragger
    """,
}

_LIGHTS = "DirectionalLight PointLight SpotLight"

# For each owner: the node types that it extended, and the fields or events that it added to those types.
_FIELDS = {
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


@cache
def extension_nodes() -> dict[str, str]:
    """The owner of each extension node, by the name of its type."""
    owners = {name: "X3D" for name in x3d.node_types() if name not in VRML97}
    owners |= {f"VRML{name}": "Coin3D" for name in VRML97}  # Coin3D spells VRML97's nodes so in an Inventor file.
    for owner, names in _NODES.items():
        owners.update(dict.fromkeys(names.split(), owner))
    return owners


@cache
def extension_fields() -> dict[tuple[str, str], str]:
    """The owner of each extension field or event, by the name of the node type and its own name."""
    owners = {}
    for type_name, kind in VRML97.items():
        for name in x3d.node_types()[type_name].fields:
            if not kind.has_member(name):
                owners[type_name, name] = "X3D"
    for owner, added in _FIELDS.items():
        for type_names, field_names in added.items():
            for type_and_field in product(type_names.split(), field_names.split()):
                owners[type_and_field] = owner
    return owners


READ_IN_VRML1 = ("Background", "Fog", "NavigationInfo", "WorldInfo")  # Some VRML 1.0 browsers read these VRML97 nodes.
