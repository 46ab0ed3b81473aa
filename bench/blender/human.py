"""Rigify's human with every control animated, in a skin of 50,000 vertices."""

from random import Random

from bpy.types import Object
from suites import _rigify


def build(rng: Random, frames: int) -> Object:
    rig = _rigify.generate_human()
    _rigify.add_skin(rng, rig, 50_000).name = "Skin"
    _rigify.KEYS = (1, frames // 2, frames)
    _rigify.animate_controls(rng, rig)
    return rig
