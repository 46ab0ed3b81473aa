"""The workload: ten tentacles of ten bones, every channel keyed, in a skin of 50,000 vertices with four weights."""

import math
from random import Random

import bpy
from bpy.types import Object
from builders import add_object, animate_transform, direction, editing, transform, vary_inheritance
from mathutils import Vector

TENTACLES, LINKS, LINK_LENGTH = 10, 10, 0.25
RINGS, RING_SIZE, RADIUS = 200, 25, 0.08
INFLUENCES = 4


def link_name(tentacle: int, link: int) -> str:
    return f"Tentacle{tentacle}.{link}"


def build(rng: Random, frames: int) -> Object:
    armature = add_object("Armature", bpy.data.armatures.new("Armature"))
    axes = [direction(rng) for _ in range(TENTACLES)]
    with editing(armature) as bones:
        for tentacle, axis in enumerate(axes):
            parent = None
            for link in range(LINKS):
                bone = bones.new(link_name(tentacle, link))
                bone.head, bone.tail = axis * (link + 1) * LINK_LENGTH, axis * (link + 2) * LINK_LENGTH
                bone.parent, bone.roll = parent, rng.uniform(-math.pi, math.pi)
                parent = bone
    vary_inheritance(rng, armature)
    for bone in armature.pose.bones:
        transform(rng, bone, reach=0.02, angle=0.5, spread=0.03)
        animate_transform(rng, bone, [*range(1, frames, 10), frames], reach=0.05)
    add_skin(rng, armature, axes)
    return armature


def add_skin(rng: Random, armature: Object, axes: list[Vector]) -> None:
    skin = add_object("Skin", bpy.data.meshes.new("Skin"))
    points, weights = [], []
    for tentacle, axis in enumerate(axes):
        turn = axis.to_track_quat("Z", "Y")
        for index in range(RINGS * RING_SIZE):
            along, around = index // RING_SIZE / RINGS * LINKS, index * math.tau / RING_SIZE
            offset = Vector((RADIUS * math.cos(around), RADIUS * math.sin(around), (along + 1) * LINK_LENGTH))
            points.append(turn @ offset)
            first = min(max(round(along - INFLUENCES / 2), 0), LINKS - INFLUENCES)
            links = range(first, first + INFLUENCES)
            weights.append({link_name(tentacle, k): rng.uniform(0.8, 1) / (1 + (along - k - 0.5) ** 2) for k in links})
    skin.data.from_pydata(points, [], [])
    groups = {bone.name: skin.vertex_groups.new(name=bone.name) for bone in armature.data.bones}
    for index, held in enumerate(weights):
        for name, weight in held.items():
            groups[name].add([index], weight, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = armature
