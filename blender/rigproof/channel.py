"""One animated number in the file."""

import re
from dataclasses import dataclass

import bpy
from bpy.types import ID, FCurve, bpy_struct

_LAST_STEP = re.compile(r'(?P<owner>(?:[^"]|"(?:[^"\\]|\\.)*")*?)(?:\.?(?P<name>\w+)|\["(?P<key>(?:[^"\\]|\\.)*)"\])')


@dataclass(frozen=True)
class Channel:
    """`struct.name[index]`, or the custom property `struct["name"][index]`. A lone value has no index."""

    struct: bpy_struct
    name: str
    index: int | None
    is_custom: bool

    @property
    def path(self) -> str:
        """Blender's own spelling, whichever one the curve used."""
        owner = "" if isinstance(self.struct, ID) else self.struct.path_from_id()
        if self.is_custom:
            return f'{owner}["{bpy.utils.escape_identifier(self.name)}"]'
        return f"{owner}.{self.name}" if owner else self.name

    @property
    def label(self) -> str:
        return f"{self.struct.id_data.name}: {self.path}"

    def read(self) -> object:
        value = self._whole()
        return value if self.index is None else _flat(value)[self.index]

    def number(self) -> float:
        """The value as an F-curve holds it: a flag is 0 or 1, and a choice is its number."""
        value = self.read()
        if isinstance(value, str):
            return self.struct.bl_rna.properties[self.name].enum_items[value].value
        return value if isinstance(value, float) else int(value)

    def write(self, value: object) -> None:
        if self.read() == value:
            return
        whole = self._whole()
        if self.index is None and self.is_custom:
            self.struct[self.name] = value
        elif self.index is None:
            setattr(self.struct, self.name, value)
        elif hasattr(whole[0], "__len__"):
            whole[self.index % len(whole)][self.index // len(whole)] = value
        else:
            whole[self.index] = value
        # Writing a custom property does not tell Blender to evaluate again.
        self.struct.id_data.update_tag()

    def _whole(self) -> object:
        return self.struct[self.name] if self.is_custom else getattr(self.struct, self.name)


def channel_of(owner: ID, curve: FCurve) -> Channel | None:
    """What a curve or a driver writes to; None if that does not exist."""
    match = _LAST_STEP.fullmatch(curve.data_path)
    if not match:
        return None
    try:
        struct = owner.path_resolve(match["owner"]) if match["owner"] else owner
        value = owner.path_resolve(curve.data_path)
    except ValueError:
        return None
    is_lone = isinstance(value, bool | int | float | str)
    if not is_lone and not (hasattr(value, "__getitem__") and curve.array_index < len(_flat(value))):
        return None
    if match["name"] and not getattr(struct.bl_rna.properties.get(match["name"]), "is_animatable", False):
        return None
    name = match["name"] or bpy.utils.unescape_identifier(match["key"])
    return Channel(struct, name, None if is_lone else curve.array_index, match["name"] is None)


def _flat(array: object) -> list[object]:
    """Curves count through a matrix column by column."""
    items = list(array) if hasattr(array, "__len__") else []
    return [row[i] for i in range(len(items)) for row in items] if items and hasattr(items[0], "__len__") else items
