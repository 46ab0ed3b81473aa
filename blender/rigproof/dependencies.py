"""Everything in the file whose animation can reach the cast."""

from collections.abc import Iterator

from bpy.types import ID, Object

from .cast import Cast, pointed_at


def animatable_sources(cast: Cast) -> list[ID]:
    """The members first, then what they read, however indirectly."""
    found = cast.members
    seen = set(found)
    for source in found:
        for each in _read_by(source):
            if each is not None and each not in seen:
                seen.add(each)
                found.append(each)
    return [source for source in found if hasattr(source, "animation_data")]


def _read_by(source: ID) -> Iterator[ID | None]:
    yield getattr(source, "shape_keys", None)
    if data := getattr(source, "animation_data", None):
        yield from (target.id for curve in data.drivers for each in curve.driver.variables for target in each.targets)
    if isinstance(source, Object):
        yield from (source.parent, source.data)
        holders = (source, *(source.pose.bones if source.pose else ()))
        for struct in (*source.modifiers, *(constraint for holder in holders for constraint in holder.constraints)):
            yield from pointed_at(struct)
