"""Writes the links and joints of a robot as URDF's XML."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import numpy as np

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.maths import IDENTITY, Floats, compose, inverse
from vrmltool.formats.urdf.inertia import Inertial, inertial_of
from vrmltool.formats.urdf.joints import NO_LIMIT, Joint, joint_of
from vrmltool.formats.urdf.links import Link, instances_in, links_of, name_of, value_of
from vrmltool.formats.urdf.mesh_folder import MeshFolder
from vrmltool.formats.urdf.meshes import Patch, patches_of, pieces_of
from vrmltool.formats.writing.flattening import exportable_draws
from vrmltool.formats.writing.job import ExportJob, UnsuitableWorldError
from vrmltool.formats.writing.spelling import UniqueNames, plain_name
from vrmltool.model.geometry import Topology
from vrmltool.model.snapshot import Draw, Draws

WORLD = "world"  # Gazebo and MuJoCo take the link of this name for the ground.
Y_UP_TO_Z_UP = (1, 0, 0, math.pi / 2)
# MuJoCo reads this element, and other programs pass over it. MuJoCo would otherwise drop the colours, weigh a massless
# link by its mesh, and refuse the rough inertias that many models have.
MUJOCO_COMPILER = {
    "strippath": "true",
    "discardvisual": "false",
    "fusestatic": "false",
    "inertiafromgeom": "false",
    "balanceinertia": "true",
    "boundmass": "1e-9",
    "boundinertia": "1e-12",
}


def encode(job: ExportJob) -> bytes:
    """Return the URDF file, and add its meshes to the job's side files."""
    links = links_of(job)
    if len(links) == 1:
        message = "the world has no robot, so there is nothing to write as URDF"
        hint = "URDF is made from the Joint and Segment PROTOs of OpenHRP and Choreonoid, where a Joint has a jointAxis"
        raise UnsuitableWorldError.at(NOT_EXPORTED, job.simulation.world.source.place(), message, hint)
    file_name = _checked_file_name(job)
    _report_unheld_nodes(job)
    _report_masses_outside_joints(job, links[0])
    _triangles(job, job.view.draws)  # This holds the whole robot, and not just each link, to the limit.

    folder = MeshFolder(job, file_name)
    robot = Element("robot", name=plain_name(_robot_name(job) or Path(file_name).stem))
    robot.append(Comment(" Made by vrmltool. The units are metres, kilograms and radians. "))
    robot.append(Comment(f" A limit of {_number(NO_LIMIT)} means that the VRML file states none. "))
    SubElement(SubElement(robot, "mujoco"), "compiler", MUJOCO_COMPILER, meshdir=folder.name)

    rotation = Y_UP_TO_Z_UP if job.parts.up == "y" else (0, 0, 1, 0)
    to_metres = compose(rotation=rotation, scale=(job.parts.metres,) * 3)
    joint_names, link_names = _names(job, links)
    frames = {links[0]: IDENTITY}
    for link in links:
        if link.joint and link.placement and link.parent:
            joint = joint_of(job, link.joint, link.placement, to_metres)
            frames[link] = joint.frame
            origin = inverse(frames[link.parent]) @ joint.frame
            robot.append(_joint(joint_names[link], joint, origin, link_names[link.parent], link_names[link]))
        robot.append(_link(job, link_names[link], link, inverse(frames[link]) @ to_metres, folder))
    indent(robot)
    return f'<?xml version="1.0"?>\n{tostring(robot, "unicode")}\n'.encode()


def _checked_file_name(job: ExportJob) -> str:
    """Return the name of the URDF file. Raises CallError for a call that cannot give a right one."""
    if job.is_one_part:
        raise CallError("URDF has meshes for each link already, so --split does not apply")
    if not job.name:
        raise CallError("URDF needs a file's name, because its meshes go into a folder beside it")
    if job.parts.unit is None:
        raise CallError("URDF is in metres, so state the file's unit; for OpenHRP and Choreonoid that is --unit m")
    if job.times[0] or job.simulation.options.inputs:
        raise CallError("a joint's limits count from its rest, so URDF takes no --time, --send or other input")
    return job.name


def _report_unheld_nodes(job: ExportJob) -> None:
    for node in instances_in(job.simulation.world.scene):
        if node.kind.name == "ExtraJoint":
            first, second = (quoted(value_of(node, name, "SFString") or "") for name in ("link1Name", "link2Name"))
            job.omit(node, f"URDF holds no closed loop, so {first} is not joined to {second}", lost=True)
        elif "sensorId" in node.kind.fields or "deviceId" in node.kind.fields:
            job.omit(node, f"each {quoted(node.kind.name)} is left out of the URDF file, except for its shapes")


def _report_masses_outside_joints(job: ExportJob, ground: Link) -> None:
    for segment in ground.segments:
        if value_of(segment.node, "mass", "SFFloat"):
            message = "a Segment outside every Joint is part of the ground, so its mass is left out of the URDF file"
            job.omit(segment.node, message, "mass", "put it in a Joint whose jointType is fixed or free", lost=True)


def _robot_name(job: ExportJob) -> str | None:
    humanoids = [node for node in instances_in(job.simulation.world.scene) if node.kind.name == "Humanoid"]
    return name_of(humanoids[0], job) if len(humanoids) == 1 else None


def _names(job: ExportJob, links: list[Link]) -> tuple[dict[Link, str], dict[Link, str]]:
    """Name each joint after its Joint, and each link after its first named Segment.

    No name is used for both, which Gazebo requires. The joints choose first, since controllers go by their names.
    """
    names = UniqueNames()
    link_names = {links[0]: names.of(WORLD)}
    joint_names = {link: names.of(plain_name(name_of(link.joint, job) or "joint")) for link in links if link.joint}
    for link, joint_name in joint_names.items():
        segment_names = (name_of(segment.node, job) for segment in link.segments)
        link_names[link] = names.of(plain_name(next(filter(None, segment_names), f"{joint_name}_link")))
    return joint_names, link_names


def _joint(name: str, joint: Joint, origin: Floats, parent: str, child: str) -> Element:
    element = Element("joint", name=name, type=joint.type)
    SubElement(element, "parent", link=parent)
    SubElement(element, "child", link=child)
    SubElement(element, "origin", xyz=_vector(origin[:3, 3]), rpy=_vector(_roll_pitch_yaw(origin)))
    if joint.axis is not None:
        SubElement(element, "axis", xyz=_vector(joint.axis))
    if joint.limits:
        SubElement(element, "limit", {name: _number(value) for name, value in joint.limits.items()})
    return element


def _link(job: ExportJob, name: str, link: Link, to_link: Floats, folder: MeshFolder) -> Element:
    element = Element("link", name=name)
    if link.joint and (inertial := inertial_of(job, link.segments, to_link)):
        element.append(_inertial(inertial))

    patches = patches_of(job, _triangles(job, link.visual), to_link)
    urls = []
    for patch in patches:
        for piece in pieces_of(patch.corners):
            urls.append(folder.add(name, "visual", piece))
            element.append(_visual(urls[-1], patch))

    if link.collision is not None:
        patches = patches_of(job, _triangles(job, link.collision), to_link)
    if link.collision is not None or len(patches) > 1:
        pieces = pieces_of(np.concatenate([patch.corners for patch in patches])) if patches else []
        urls = [folder.add(name, "collision", piece) for piece in pieces]
    element.extend(_with_mesh("collision", url) for url in urls)
    return element


def _triangles(job: ExportJob, draws: Iterable[Draw]) -> Draws:
    """Return the draws that a mesh can hold, and report the others."""
    view = replace(job.view, draws=Draws(draws))
    return exportable_draws(replace(job, view=view), Topology.TRIANGLES, omits_textures=True)


def _inertial(inertial: Inertial) -> Element:
    element = Element("inertial")
    SubElement(element, "origin", xyz=_vector(inertial.centre), rpy="0 0 0")
    SubElement(element, "mass", value=_number(inertial.mass))
    tensor = inertial.tensor
    tensor = np.where(np.abs(tensor) > 1e-12 * np.abs(tensor).max(), tensor, 0)  # Rotations leave traces of rounding.
    rows, columns = np.triu_indices(3)
    names = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
    SubElement(element, "inertia", dict(zip(names, map(_number, tensor[rows, columns]), strict=True)))
    return element


def _visual(url: str, patch: Patch) -> Element:
    """Readers look a material up by its name, so the name spells the colour."""
    rgba = np.rint(255 * patch.colour).astype(np.uint8)
    element = _with_mesh("visual", url)
    material = SubElement(element, "material", name=f"colour_{rgba.tobytes().hex()}")
    SubElement(material, "color", rgba=_vector((rgba / 255).round(3)))
    return element


def _with_mesh(tag: str, url: str) -> Element:
    element = Element(tag)
    SubElement(SubElement(element, "geometry"), "mesh", filename=url)
    return element


def _roll_pitch_yaw(matrix: Floats) -> Floats:
    """Return the turns about the fixed X, Y and Z axes, in that order, that make up a rotation."""
    # At a pitch of a quarter turn any yaw will do, as long as the roll is worked out from what that yaw leaves.
    level = math.hypot(matrix[0, 0], matrix[1, 0])
    yaw = math.atan2(matrix[1, 0], matrix[0, 0]) if level > 1e-12 else 0.0
    rest = compose(rotation=(0, 0, 1, -yaw)) @ matrix
    return np.array([math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-matrix[2, 0], level), yaw])


def _vector(values: Floats) -> str:
    return " ".join(map(_number, values.round(12)))


def _number(value: float) -> str:
    return f"{value + 0.0:.10g}"
