"""The entries of `objects`."""

from bpy.types import Object

from .cast import Cast
from .notes import Notes
from .values import Json


def object_entry(ob: Object, cast: Cast, notes: Notes) -> Json:
    """What an object holds besides its placement. Called with the animation stopped, at the document's pose."""
    return {}
