"""Documents as CBOR (RFC 8949), whose typed arrays (RFC 8746) hold long lists of numbers as their bytes.

Blender's Python has no library for it.
"""

import struct
from collections.abc import Callable
from functools import cache

import numpy as np

_UNSIGNED, _NEGATIVE, _BYTES, _TEXT, _ARRAY, _MAP, _TAG = range(7)
_UINT32_ARRAY, _FLOAT32_ARRAY = 70, 85
_SIMPLE = {False: b"\xf4", True: b"\xf5", None: b"\xf6"}
_float64 = struct.Struct(">Bd").pack


def to_cbor(value: object) -> bytearray:
    """A numpy array holds float32, or whole numbers that are not negative."""
    out = bytearray()
    _write(value, out.extend)
    return out


@cache
def _head(major: int, number: int) -> bytes:
    return bytes([major << 5 | number]) if number < 24 else struct.pack(">BI", major << 5 | 26, number)


@cache
def _text(text: str) -> bytes:
    encoded = text.encode(errors="replace")
    return _head(_TEXT, len(encoded)) + encoded


def _write(value: object, put: Callable[[bytes], None]) -> None:
    if isinstance(value, float):
        put(_float64(0xFB, value))
    elif isinstance(value, list | tuple):
        put(_head(_ARRAY, len(value)))
        for item in value:
            _write(item, put)
    elif isinstance(value, str):
        put(_text(value))
    elif isinstance(value, dict):
        put(_head(_MAP, len(value)))
        for key, item in value.items():
            put(_text(key))
            _write(item, put)
    elif isinstance(value, np.ndarray):
        tag, dtype = (_FLOAT32_ARRAY, "<f4") if value.dtype.kind == "f" else (_UINT32_ARRAY, "<u4")
        put(_head(_TAG, tag) + _head(_BYTES, 4 * value.size))
        put(value.astype(dtype, copy=False).tobytes())
    elif value is None or isinstance(value, bool):
        put(_SIMPLE[value])
    else:
        put(_head(_UNSIGNED, value) if value >= 0 else _head(_NEGATIVE, -1 - value))
