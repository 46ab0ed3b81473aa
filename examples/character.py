"""Makes character.json and character.glb: a small figure, and Blender's own export of it.

The export is wrong in two common ways. The figure is skinned with Preserve Volume, and with up to six weights a vertex.

blender -b --factory-startup --python-exit-code 1 --python examples/character.py -- examples
"""

import math
import random
import sys
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Object
from mathutils import Euler, Vector

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "blender"))

from rigproof.document import extract  # noqa: E402
from rigproof.values import write_json  # noqa: E402

SEED = 7
MOST_WEIGHTS = 6

# Each point of the stick figure: its parent, its place and the body's radius there. ".L" points are mirrored.
POINTS = {
    "hips": (None, (0, 0, 0.86), 0.17),
    "waist": ("hips", (0, 0, 1.05), 0.16),
    "chest": ("waist", (0, 0, 1.3), 0.19),
    "neck": ("chest", (0, 0, 1.5), 0.065),
    "face": ("neck", (0, -0.01, 1.6), 0.16),
    "crown": ("face", (0, 0, 1.82), 0.16),
    "shoulder.L": ("chest", (0.25, 0, 1.36), 0.08),
    "elbow.L": ("shoulder.L", (0.49, 0.02, 1.24), 0.065),
    "wrist.L": ("elbow.L", (0.7, 0, 1.13), 0.05),
    "finger.L": ("wrist.L", (0.85, 0, 1.06), 0.075),
    "hip.L": ("hips", (0.13, 0, 0.72), 0.105),
    "knee.L": ("hip.L", (0.15, -0.02, 0.43), 0.085),
    "ankle.L": ("knee.L", (0.16, 0.02, 0.08), 0.065),
    "toe.L": ("ankle.L", (0.17, -0.2, 0.05), 0.065),
}

# Each bone: its parent, and the points of its head and tail.
BONES = {
    "Hips": (None, "hips", "waist"),
    "Spine": ("Hips", "waist", "chest"),
    "Chest": ("Spine", "chest", "neck"),
    "Head": ("Chest", "neck", "crown"),
    "Arm.L": ("Chest", "shoulder.L", "elbow.L"),
    "Forearm.L": ("Arm.L", "elbow.L", "finger.L"),
    "Thigh.L": ("Hips", "hip.L", "knee.L"),
    "Shin.L": ("Thigh.L", "knee.L", "toe.L"),
}

# Degrees about the armature's X, Y and Z for each bone, at a phase that runs once round a circle.
Motion = Callable[[float], dict[str, tuple[float, float, float]]]


def both_sides(table: dict[str, tuple]) -> dict[str, tuple]:
    def mirrored(value: object) -> object:
        if isinstance(value, tuple):
            return (-value[0], *value[1:])
        return value.replace(".L", ".R") if isinstance(value, str) else value

    return table | {mirrored(name): tuple(map(mirrored, row)) for name, row in table.items() if name.endswith(".L")}


def link(name: str, data: bpy.types.ID) -> Object:
    ob = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(ob)
    bpy.context.view_layer.objects.active = ob
    return ob


def make_armature(points: dict[str, tuple]) -> Object:
    armature = link("Armature", bpy.data.armatures.new("Armature"))
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in both_sides(BONES).items():
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail = points[head][1], points[tail][1]
        bone.parent = armature.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def make_body(points: dict[str, tuple]) -> Object:
    names = list(points)
    edges = [(names.index(parent), index) for index, (parent, _, _) in enumerate(points.values()) if parent]
    mesh = bpy.data.meshes.new("Body")
    mesh.from_pydata([place for _, place, _ in points.values()], edges, [])
    body = link("Body", mesh)
    body.modifiers.new("Skin", "SKIN").use_smooth_shade = True
    for vertex, (_, _, radius) in zip(mesh.skin_vertices[0].data, points.values(), strict=True):
        vertex.radius = (radius, radius)
    body.modifiers.new("Smooth", "SUBSURF").levels = 1
    for name in ("Skin", "Smooth"):
        bpy.ops.object.modifier_apply(modifier=name)
    for vertex in body.data.vertices:
        vertex.co = [round(value, 3) for value in vertex.co]
    return body


def distance_to(bone: bpy.types.Bone, point: Vector) -> float:
    along = bone.tail_local - bone.head_local
    share = min(1, max(0, (point - bone.head_local).dot(along) / along.length_squared))
    return (point - bone.head_local - share * along).length


def bind(body: Object, armature: Object, rng: random.Random) -> None:
    """Weights fall off with distance, and are a little uneven, as painted ones are."""
    groups = {bone: body.vertex_groups.new(name=bone.name) for bone in armature.data.bones}
    for vertex in body.data.vertices:
        pulls = {bone: rng.uniform(0.95, 1.05) / (distance_to(bone, vertex.co) + 0.03) ** 3.5 for bone in groups}
        nearest = sorted(pulls, key=pulls.get, reverse=True)[:MOST_WEIGHTS]
        total = sum(pulls[bone] for bone in nearest)
        for bone in nearest:
            if pulls[bone] > 0.015 * total:
                groups[bone].add([vertex.index], round(pulls[bone] / total, 3), "REPLACE")
    body.parent = armature
    modifier = body.modifiers.new("Armature", "ARMATURE")
    modifier.object, modifier.use_deform_preserve_volume = armature, True


def walk(phase: float) -> dict[str, tuple[float, float, float]]:
    swing, lift = math.sin(phase), math.cos(phase)
    return {
        "Hips": (0, 0, 8 * swing),
        "Spine": (4, 0, -18 * swing),
        "Head": (0, 0, 10 * swing),
        "Arm.L": (-30 * swing, 40, 0),
        "Arm.R": (30 * swing, -40, 0),
        "Forearm.L": (0, 0, -35 - 15 * swing),
        "Forearm.R": (0, 0, 35 - 15 * swing),
        "Thigh.L": (32 * swing - 8, 0, 0),
        "Thigh.R": (-32 * swing - 8, 0, 0),
        "Shin.L": (32 - 30 * lift, 0, 0),
        "Shin.R": (32 + 30 * lift, 0, 0),
    }


def wave(phase: float) -> dict[str, tuple[float, float, float]]:
    rise = math.sin(phase / 2) ** 0.5 if phase < math.tau else 0
    return {
        "Spine": (0, 8 * rise, 20 * rise),
        "Head": (0, -12 * rise, -10 * rise),
        "Arm.L": (0, 40, 0),
        "Arm.R": (-15 * rise, 85 * rise - 40, 0),
        "Forearm.R": (-15 * rise, rise * (55 + 25 * math.cos(2 * phase)), 0),
    }


def animate(armature: Object, name: str, motion: Motion, frames: range) -> None:
    """Every bone is keyed in each action, so that no pose leaks from one into the next."""
    for frame in frames:
        angles = motion(math.tau * frame / frames[-1])
        for bone in armature.pose.bones:
            if bone.name in angles or frame == 0:
                rest = bone.bone.matrix_local.to_quaternion()
                turn = Euler([math.radians(angle) for angle in angles.get(bone.name, (0, 0, 0))], "YXZ").to_quaternion()
                bone.rotation_quaternion = [round(part, 3) for part in rest.inverted() @ turn @ rest]
                bone.keyframe_insert("rotation_quaternion", frame=frame)
    action = armature.animation_data.action
    action.name, armature.animation_data.action = name, None
    track = armature.animation_data.nla_tracks.new()
    track.name, track.mute = name, True
    track.strips.new(name, 0, action)


def main(folder: Path) -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    points = both_sides(POINTS)
    armature = make_armature(points)
    bind(make_body(points), armature, random.Random(SEED))
    animate(armature, "Walk", walk, range(0, 25, 6))
    animate(armature, "Wave", wave, range(0, 37, 9))
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    rig = extract()
    del rig["expected"]
    write_json(str(folder / "character.json"), rig)
    bpy.ops.export_scene.gltf(filepath=str(folder / "character.glb"))


main(Path(sys.argv[-1]).resolve())
