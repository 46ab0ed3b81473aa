"""One animated number in the file."""

import re
from dataclasses import dataclass

import bpy
from bpy.types import ID, Bone, FCurve, Key, Mesh, PoseBone, ShapeKey, bpy_struct
from idprop.types import IDPropertyArray

_LAST_STEP = re.compile(r'(?P<owner>(?:[^"]|"(?:[^"\\]|\\.)*")*?)(?:\.?(?P<name>\w+)|\["(?P<key>(?:[^"\\]|\\.)*)"\])')
_LONE = (int, float, str, set)


@dataclass(frozen=True)
class Channel:
    """`struct.name[index]`, or the custom property `struct["name"][index]`. A lone value has no index."""

    struct: bpy_struct
    name: str
    index: int | None
    is_custom: bool
    # A mesh's vertices move in memory when it is copied, so `struct` is then the mesh, and this leads to the element.
    element: str = ""

    @property
    def path(self) -> str:
        """Blender's own spelling, whichever one the curve used."""
        try:
            owner = self.element if isinstance(self.struct, ID) else self.struct.path_from_id()
        except ValueError:
            # Some structs, such as a group of custom properties, do not know where they are.
            owner = self.struct.bl_rna.identifier
        if self.is_custom:
            return f'{owner}["{bpy.utils.escape_identifier(self.name)}"]'
        return f"{owner}.{self.name}" if owner else self.name

    @property
    def label(self) -> str:
        return f"{self.struct.id_data.name}: {self.path}"

    @property
    def owner_name(self) -> str:
        """The bone or shape key that has this value, or else the object or its data."""
        if isinstance(self.struct, PoseBone | Bone | ShapeKey):
            return self.struct.name
        owner = self.struct.id_data
        return owner.user.name if isinstance(owner, Key) else owner.name

    def read(self) -> object:
        value = self._whole()
        return value if self.index is None else _flat(value)[self.index]

    def number(self) -> float:
        """The value as an F-curve holds it: a flag is 0 or 1, and a choice is its number."""
        value = self.read()
        if isinstance(value, str | set):
            chosen = {value} if isinstance(value, str) else value
            items = self._holder().bl_rna.properties[self.name].enum_items
            return sum(item.value for item in items if item.identifier in chosen)
        return value if isinstance(value, float) else int(value)

    def write(self, value: object) -> None:
        if self.read() == value:
            return
        whole = self._whole()
        if self.index is None and self.is_custom:
            self.struct[self.name] = value
        elif self.index is None:
            setattr(self._holder(), self.name, value)
        elif hasattr(whole[0], "__len__"):
            whole[self.index % len(whole)][self.index // len(whole)] = value
        else:
            whole[self.index] = value
        # Writing a custom property does not tell Blender to evaluate again.
        self.struct.id_data.update_tag()

    def _whole(self) -> object:
        return self.struct[self.name] if self.is_custom else getattr(self._holder(), self.name)

    def _holder(self) -> bpy_struct:
        return self.struct.path_resolve(self.element) if self.element else self.struct


def path_exists(owner: ID, path: str) -> bool:
    try:
        owner.path_resolve(path, False)
    except ValueError:
        return False
    return True


def channel_of(owner: ID, curve: FCurve) -> Channel | None:
    """What a curve or a driver writes to. None if that does not exist, or is not a number, a flag or a choice."""
    match = _LAST_STEP.fullmatch(curve.data_path)
    if not match or not path_exists(owner, curve.data_path):
        return None
    try:
        struct = owner.path_resolve(match["owner"]) if match["owner"] else owner
    except ValueError:
        return None
    if not isinstance(struct, bpy_struct):
        return None
    is_custom = match["name"] is None
    name = bpy.utils.unescape_identifier(match["key"]) if is_custom else match["name"]
    value = _custom_value(struct, name) if is_custom else _animatable_value(struct, name)
    element = ""
    if isinstance(struct.id_data, Mesh) and not isinstance(struct, ID) and not is_custom:
        struct, element = struct.id_data, match["owner"].removeprefix("data.")
    if isinstance(value, _LONE):
        return Channel(struct, name, None, is_custom, element)
    items = _flat(value)
    is_number = 0 <= curve.array_index < len(items) and isinstance(items[curve.array_index], _LONE)
    return Channel(struct, name, curve.array_index, is_custom, element) if is_number else None


def _custom_value(struct: bpy_struct, name: str) -> object:
    """None for text, a group, a list of groups or a data-block."""
    try:
        value = struct.get(name)
    except TypeError:  # The brackets chose an item of a collection, and this struct has no custom properties.
        return None
    return value if isinstance(value, int | float | IDPropertyArray) else None


def _animatable_value(struct: bpy_struct, name: str) -> object:
    prop = struct.bl_rna.properties.get(name)
    if not prop or not prop.is_animatable or prop.type not in ("BOOLEAN", "INT", "FLOAT", "ENUM"):
        return None
    value = getattr(struct, name)
    # A choice whose number is in no list reads as "", and could not be set back.
    return None if prop.is_readonly or value == "" else value


def _flat(array: object) -> list[object]:
    """Curves count through a matrix column by column."""
    items = list(array) if hasattr(array, "__len__") else []
    return [row[i] for i in range(len(items[0])) for row in items] if items and hasattr(items[0], "__len__") else items


def live_drivers(sources: list[ID]) -> list[tuple[Channel, FCurve]]:
    animated = (source for source in sources if getattr(source, "animation_data", None))
    drivers = ((source, curve) for source in animated for curve in source.animation_data.drivers if not curve.mute)
    return [(channel, curve) for source, curve in drivers if (channel := channel_of(source, curve))]
