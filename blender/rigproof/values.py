"""Blender's values as JSON data."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Mesh, bpy_prop_collection, bpy_struct

from .cbor import to_cbor
from .errors import UserError

Json = dict[str, Any]

# Interface state, solver results, and `enabled`, which mirrors `mute`.
_NOT_SETTINGS = {
    "rna_type",
    "active",
    "is_active",
    "show_expanded",
    "is_valid",
    "is_override_data",
    "is_proxy_local",
    "enabled",
    "error_location",
    "error_rotation",
    "set_inverse_pending",
    "joint_bindings",
    "action_slot",
    "action_slot_handle",
    "action_suitable_slots",
    "last_slot_identifier",
}


def floats(values: object) -> Any:  # noqa: ANN401
    """Numbers of any shape, each with the fewest digits that give its float32 back."""
    return np.asarray(values, np.float32).astype(str).astype(np.float64).tolist()


def with_lists(value: Any) -> Any:  # noqa: ANN401
    """JSON data, with a list in place of each numpy array."""
    if isinstance(value, np.ndarray):
        return floats(value) if value.dtype == np.float32 else value.tolist()
    if isinstance(value, dict):
        return {key: with_lists(item) for key, item in value.items()}
    return [with_lists(item) for item in value] if isinstance(value, list) else value


def plain(value: object) -> Any:  # noqa: ANN401
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        # What `floats` gives, without the cost of an array for each of a long action's keys.
        return float(str(np.float32(value)))
    if isinstance(value, set):
        return sorted(value)
    return [plain(item) for item in value]


def truthy(entry: Json) -> Json:
    """Without the flags that are off and the lists that are empty."""
    return {name: value for name, value in entry.items() if value}


def fields(struct: bpy_struct, names: Iterable[str]) -> Json:
    return {name: plain(getattr(struct, name)) for name in names}


def changed_fields(struct: bpy_struct, defaults: Mapping[str, object]) -> Json:
    """The fields that this version of Blender has, and that differ from their default."""
    present = fields(struct, (name for name in defaults if hasattr(struct, name)))
    return {name: value for name, value in present.items() if value != defaults[name]}


def settings(struct: bpy_struct, names: Mapping[ID, str]) -> Json:
    """Every setting of a constraint or an F-curve modifier; a pointer becomes its name in the document."""
    entry: Json = {}
    for prop in struct.bl_rna.properties:
        key = prop.identifier
        if key in _NOT_SETTINGS:
            continue
        value = getattr(struct, key)
        if prop.type == "COLLECTION":
            entry[key] = [settings(item, names) for item in value]
        elif prop.type == "POINTER":
            entry[key] = None if value is None else names.get(value, value.name)
        else:
            entry[key] = plain(value)
    return entry


def read_array(items: bpy_prop_collection, attribute: str, width: int, dtype: type = np.float32) -> np.ndarray:
    """One attribute of every item, flat."""
    flat = np.empty(len(items) * width, dtype)
    items.foreach_get(attribute, flat)
    return flat


def vertex_positions(mesh: Mesh) -> np.ndarray:
    """One a row. From Blender 3.5 they are an attribute, which is far quicker to read."""
    attribute = mesh.attributes.get("position") if bpy.app.version >= (3, 5) else None
    flat = read_array(attribute.data, "vector", 3) if attribute else read_array(mesh.vertices, "co", 3)
    return flat.reshape(-1, 3)


def write_json(path: str | Path, data: object, as_cbor: bool = False) -> None:
    content = to_cbor(data) if as_cbor else json.dumps(data, separators=(",", ":"), default=with_lists).encode() + b"\n"
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
