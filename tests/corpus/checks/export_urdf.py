"""yourdfpy and MuJoCo read each robot's URDF. In random poses, its links, meshes and mass are where we simulate them.

The simulation is posed as a program would do it, by sending each Joint a rotation or a translation.
"""

import re
from importlib.util import find_spec

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import vrmltool
from tests.corpus.check import SKIPPED, Check, Result
from tests.support import vrml

POSES = 10
TOLERANCE = 1e-4  # In metres.
LETTERS = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1)}


def needs():
    return None if find_spec("mujoco") and find_spec("yourdfpy") else "`pip install -e '.[robots]'`"


def def_names(text, type_name):
    return re.findall(rf"DEF\s+(\S+)\s+{type_name}\s*\{{", re.sub("#.*", "", text))


class Yourdfpy:
    def __init__(self, path):
        import yourdfpy

        self.robot = yourdfpy.URDF.load(str(path), build_collision_scene_graph=True, load_collision_meshes=True)

    def pose(self, values):
        self.robot.update_cfg(values)

    def frame(self, joint):
        return self.robot.get_transform(self.robot.joint_map[joint].child)

    def point_sets(self):
        return [scene.to_mesh().vertices for scene in (self.robot.scene, self.robot.collision_scene)]

    def masses(self):
        links = [link for link in self.robot.link_map.values() if link.inertial]
        centres = [(self.robot.get_transform(link.name) @ link.inertial.origin)[:3, 3] for link in links]
        return [link.inertial.mass for link in links], centres


class MuJoCo:
    def __init__(self, path):
        import mujoco

        self.kinematics = mujoco.mj_kinematics
        self.model = mujoco.MjModel.from_xml_path(str(path))
        self.data = mujoco.MjData(self.model)
        self.children = dict(re.findall(r'(?s)<joint name="(.*?)".*?<child link="(.*?)"', path.read_text()))

    def pose(self, values):
        for name, value in values.items():
            self.data.joint(name).qpos = value
        self.kinematics(self.model, self.data)

    def frame(self, joint):
        body = self.data.body(self.children[joint])
        return np.column_stack((body.xmat.reshape(3, 3), body.xpos))

    def point_sets(self):
        visual, collision = [], []
        for number, mesh in enumerate(self.model.geom_dataid):
            start = self.model.mesh_vertadr[mesh]
            points = self.model.mesh_vert[start : start + self.model.mesh_vertnum[mesh]]
            placed = points @ self.data.geom_xmat[number].reshape(3, 3).T + self.data.geom_xpos[number]
            (collision if self.model.geom_contype[number] else visual).append(placed)
        return [np.concatenate(visual), np.concatenate(collision)]

    def masses(self):
        return self.model.body_mass, self.data.xipos


def send_random_pose(simulation, joints, rests, random):
    """Move each Joint within its limits, and return the values by name."""
    values = {}
    for name, joint in joints.items():
        if joint.jointType not in ("rotate", "slide"):
            continue
        translation, rotation = rests[name]
        axis = np.array(LETTERS[joint.jointAxis] if isinstance(joint.jointAxis, str) else joint.jointAxis, float)
        axis /= np.linalg.norm(axis)
        lower, upper = np.append(joint.llimit, -3)[0], np.append(joint.ulimit, 3)[0]
        values[name] = value = random.uniform(lower, upper)
        if joint.jointType == "slide":
            simulation.send(name, "translation", tuple(translation + rotation.apply(axis * value)))
        else:
            turn = (rotation * Rotation.from_rotvec(axis * value)).as_rotvec()
            angle = np.linalg.norm(turn)
            simulation.send(name, "rotation", (*(turn / angle if angle else axis), angle))
    simulation.step(0.1)
    return values


def rest_of(joint):
    *axis, angle = joint.rotation
    return np.array(joint.translation), Rotation.from_rotvec(np.array(axis) / (np.linalg.norm(axis) or 1) * angle)


def distance_between(first, second):
    """The furthest that a point of either set is from the other set."""
    return max(KDTree(first).query(second)[0].max(), KDTree(second).query(first)[0].max())


def errors_of(reader, simulation, joints, segments):
    """Yield what is compared, and its error in metres, or as a share for the mass."""
    for name in joints:  # An error in an axis counts as it would a metre away.
        yield f"the link of {name}", np.abs(reader.frame(name)[:3] - simulation.matrix(name)[:3]).max()
    drawn = np.concatenate([part.vertices[np.unique(part.faces)] for part in simulation.parts()])
    for purpose, points in zip(("visual", "collision"), reader.point_sets(), strict=True):
        yield f"the {purpose} meshes", distance_between(points, drawn)
    masses = [segment.mass for segment in segments]
    centres = [(simulation.matrix(segment) @ (*segment.centerOfMass, 1))[:3] for segment in segments]
    read_masses, read_centres = reader.masses()
    yield "the mass", abs(sum(read_masses) / sum(masses) - 1)
    offset = np.average(read_centres, axis=0, weights=read_masses) - np.average(centres, axis=0, weights=masses)
    yield "the centre of mass", np.linalg.norm(offset)


def run(path, folder, scratch):
    text = path.read_text("latin-1")
    if not ("jointAxis" in text and def_names(text, "Joint")):
        return Result(SKIPPED)
    urdf = scratch / "robot.urdf"
    ran = vrml("export", path, "--unit", "m", "-o", urdf, "--root", folder)
    if not urdf.exists():
        return Result(f"exit {ran.exit_code}", ran.stderr.strip()[-300:], failed=True)
    readers = [Yourdfpy(urdf), MuJoCo(urdf)]

    world = vrmltool.load(path, root=folder)
    joints = {name: world[name] for name in def_names(text, "Joint")}
    segments = [node for node in world.find(vrmltool.Node) if hasattr(node, "centerOfMass")]
    rests = {name: rest_of(joint) for name, joint in joints.items()}
    random = np.random.default_rng(1)
    errors = []
    with vrmltool.simulate(world) as simulation:
        for _ in range(POSES):
            values = send_random_pose(simulation, joints, rests, random)
            for reader in readers:
                reader.pose(values)
                for what, error in errors_of(reader, simulation, joints, segments):
                    errors.append((np.nan_to_num(error, nan=np.inf), f"{what} in {type(reader).__name__}"))
    error, what = max(errors)
    detail = f"{len(joints)} joints; the greatest error is {error:.1e}, for {what}"
    return Result("agrees" if error <= TOLERANCE else "differs", detail, failed=bool(error > TOLERANCE))


CHECK = Check("export_urdf", run, quick=False, needs=needs)
