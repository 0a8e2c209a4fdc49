"""Places a camera so that the scene fills the picture."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from vrmltool.common.maths import Floats, cofactors, compose, facing, triangle_crosses
from vrmltool.model.snapshot.camera import DEFAULT_HALF_SIZE, Camera, CameraRequest
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.options import SIDES, Angles

NO_POINTS: Floats = np.zeros((0, 3))
ISO = SIDES["iso"][1]
# The directions that are tried, in order of preference. Every plane faces one of each list.
WORLD_DIRECTIONS = ((0, 0), (45, ISO), (180, 0), (-135, ISO), (45, -ISO), (-135, -ISO), (-45, ISO), (135, ISO))
STUDIO_DIRECTIONS = ((35, 25), (-35, 25), (145, 25), (-145, 25), (35, -25), (-35, -25), (145, -25), (-145, -25))
STUDIO_HALF_SIZE = math.tan(math.radians(30) / 2)  # A longer lens than the standard's distorts a part less.

MARGIN = 1.1
FAIR_SHARE = 0.5  # A direction is passed over if it shows less than this fraction of the best one's area.
CUT_PREFERENCE = 10.0  # A direction's area counts this many times over for each plane of a cut that it faces.
FAINTEST = 2e-4  # Shapes that cover a smaller fraction of the picture are lost between the pixels.
SAMPLED_DRAWS = 200
SAMPLED_ELEMENTS = 2000
TURNTABLE_STEPS = 24


def frame(
    draws: Draws,
    request: CameraRequest,
    *,
    studio: bool = False,
    preferred: Camera | None = None,
    swept: Floats = NO_POINTS,
) -> Camera:
    """Return a camera that takes in the draws, of which there must be some, and the points that they sweep through.

    The camera looks from the direction that the request names. Failing that, it has the axes and the lens of
    `preferred`, or looks from the front, or in the `studio` from a corner, unless the draws show much more from
    elsewhere.
    """
    half_size = STUDIO_HALF_SIZE if studio else DEFAULT_HALF_SIZE
    if request.look.angles:
        candidates = [axes_from(request.look.angles, request)]
    elif preferred:
        candidates = [preferred.matrix]
        if not preferred.orthographic:
            half_size = preferred.half_size
    else:
        directions = STUDIO_DIRECTIONS if studio else WORLD_DIRECTIONS
        candidates = [axes_from(angles, request) for angles in directions]
    shown = projected_areas(draws, [axes[:3, 2] for axes in candidates])
    merits = shown * CUT_PREFERENCE ** np.array([_cuts_faced(axes[:3, 2], request) for axes in candidates])
    chosen = int((merits >= FAIR_SHARE * merits.max()).argmax())
    camera, height = fitted(draws, swept, candidates[chosen][:3, :3], half_size, request)
    if len(draws) > 1 and is_faint(draws, shown[chosen], height):
        # The scene has small things far apart, such as planets to scale. Showing the largest beats showing none.
        largest = draws[int(np.linalg.norm(draws.boxes[1], axis=(1, 2)).argmax())]
        return frame(Draws([largest]), request, studio=studio, preferred=preferred)
    return camera


def _cuts_faced(backward: Floats, request: CameraRequest) -> int:
    """Return how many planes of the cuts are seen from the side that is taken away."""
    sides = {(half.axis, half.sign) for cut in request.look.cuts for half, _ in cut.conditions}
    return sum(1 for axis, sign in sides if sign * backward[axis] > 0)


def axes_from(angles: Angles, request: CameraRequest) -> Floats:
    """Return the matrix of an upright camera at the origin that looks from this direction."""
    azimuth, elevation = map(math.radians, angles)
    turn = compose(rotation=(0, 1, 0, azimuth)) @ compose(rotation=(1, 0, 0, -elevation))
    return request.upright @ turn.round(15)  # The rounding keeps a view from the side exactly square.


def looking_at(draws: Draws, camera: Camera, request: CameraRequest) -> Camera:
    """Return the camera turned, where it stands, to face the middle of the draws."""
    assert draws.bounds is not None
    backward = camera.position - draws.bounds.mean(axis=0)
    return camera.moved(facing(backward, request.up, camera.position))


def orbit(camera: Camera, centre: Floats, angle: float, up: Floats) -> Floats:
    """Return the camera's matrix after the scene seems to turn anticlockwise by `angle` about the axis `up`."""
    return compose(rotation=(*up, -angle), center=centre) @ camera.matrix


def fitted(draws: Draws, swept: Floats, axes: Floats, half_size: float, request: CameraRequest) -> tuple[Camera, float]:
    """Return the nearest camera with these axes that takes everything in, and its picture's height in the scene.

    For a turntable, everything stays in the picture all the way round the scene's vertical axis.
    """

    def reach(directions: Floats) -> Floats:
        return np.vstack((draws.reach(directions), swept @ directions.T)).max(axis=0)  # type: ignore[no-any-return]

    size, ortho = request.size, request.look.ortho

    # 1. Find the middle of the scene.
    low, high = -reach(-np.eye(3)), reach(np.eye(3))
    centre = (low + high) / 2

    # 2. Measure how far the scene reaches from its middle towards each side of the frustum, at every turn.
    matrix = np.eye(4)
    matrix[:3, :3] = axes
    lens = Camera(matrix, size, 1.0 if ortho else half_size / MARGIN, ortho)
    angles: Iterable[float] = np.linspace(0, math.tau, TURNTABLE_STEPS, endpoint=False) if request.turntable else (0,)
    turns = [compose(rotation=(*request.up, angle))[:3, :3] for angle in angles]
    normals = np.concatenate([lens.planes()[:4, :3] @ turn.T for turn in turns])
    clearance = (reach(normals) - normals @ centre).reshape(-1, 4).max(axis=0)
    if request.turntable:
        clearance = clearance.reshape(2, 2).max(axis=1).repeat(2)

    # 3. Find the distance at which opposite sides of the frustum touch the scene. The tighter pair decides.
    right, left, top, bottom = clearance
    needed = max((right + left) / lens.half_sizes[0], (top + bottom) / lens.half_sizes[1]) / 2
    least = 1e-9 * np.abs(centre).max()
    if ortho:
        half_size = max(MARGIN * needed, least) or 1.0
        distance = max(float(np.linalg.norm(high - low)), half_size)
    else:
        nearest = float(reach(axes[None, :, 2])[0] - axes[:, 2] @ centre)
        distance = max(needed, 1.05 * nearest, least) or 1.0

    # 4. Move the camera back by that distance, and sideways so that the scene is centred in the picture.
    matrix[:3, 3] = centre + axes @ ((right - left) / 2, (top - bottom) / 2, distance)
    height = 2 * half_size if ortho else 2 * half_size * distance
    return Camera(matrix, size, half_size, ortho, focus=centre), height


def is_faint(draws: Draws, shown: float, height: float) -> bool:
    """Whether an area is too little of a picture of this height. Lines and points keep their width, so are not."""
    return shown < FAINTEST * height**2 and all(mesh.triangle_count for mesh in draws.units[0])


def projected_areas(draws: Draws, towards: Sequence[Floats]) -> Floats:
    """Estimate the area that the draws show towards each direction, from the largest and a sample of the rest."""
    directions = np.array(towards)
    order = np.linalg.norm(draws.boxes[1], axis=(1, 2)).argsort(kind="stable")[::-1]
    stride = len(order) // SAMPLED_DRAWS + 1
    largest, rest = order[:SAMPLED_DRAWS], order[SAMPLED_DRAWS::stride]
    shown = np.zeros(len(directions))
    for chosen, weight in ((largest, 1), (rest, stride)):
        for mesh, run in draws.by_unit(chosen):
            linear = draws.matrices[run, :3, :3]
            if mesh.triangle_count:
                step = len(mesh.indices) // SAMPLED_ELEMENTS + 1
                facings = _area_directions(directions, linear) @ triangle_crosses(mesh.points, mesh.indices[::step]).T
                facings = np.maximum(facings, 0) if mesh.solid else np.abs(facings)
                shown += facings.sum(axis=(0, 2)) * step * weight / 2
            else:  # Lines and points have no area, so their box stands in for them.
                edges = draws.boxes[1][run]
                breadths = np.linalg.norm(np.cross(directions[:, None, None], edges.transpose(0, 2, 1)), axis=3)
                faces = np.abs(_area_directions(directions, edges)).sum(axis=(0, 2))
                shown += (faces + 1e-3 * (breadths**2).sum(axis=(1, 2))) * weight
    return shown


def _area_directions(directions: Floats, linear: Floats) -> Floats:
    """Return (n, k, 3) vectors whose dot product with an area vector is its projected area after each matrix."""
    return directions @ cofactors(linear) * np.where(np.linalg.det(linear) < 0, -1, 1)[:, None, None]
