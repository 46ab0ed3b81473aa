"""Lists of frames."""

import math
import re

from .errors import UserError

MAX_FRAMES = 100_000
LAST_FRAME = 1_048_574  # Blender's timeline ends here, in both directions.

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*"
_ITEM = re.compile(rf"{_NUMBER}(?:\.\.{_NUMBER}(?::{_NUMBER})?)?")


def parse_frames(text: str) -> list[float]:
    """Reads `1,2.5,7`, `1..60`, `1..60:0.5` or a list of those."""
    frames: list[float] = []
    for item in text.split(","):
        match = _ITEM.fullmatch(item)
        if not match:
            raise UserError(f'frames: "{item}" is not a frame or a range such as 1..60 or 1..60:0.5.')
        first, last, step = float(match[1]), float(match[2] or match[1]), float(match[3] or 1)
        if max(abs(first), abs(last)) > LAST_FRAME:
            raise UserError(f'frames: "{item}" is outside Blender\'s timeline, which ends at {LAST_FRAME}.')
        if last < first or not 0 < step < math.inf:
            raise UserError(f'frames: "{item}" must run forwards, with a step above 0.')
        steps = (last - first) / step + 1e-9
        if len(frames) + steps >= MAX_FRAMES:
            raise UserError(f"frames: more than {MAX_FRAMES} frames were asked for.")
        frames += [round(first + index * step, 9) for index in range(int(steps) + 1)]
    return list(dict.fromkeys(frames))


def spot_frames(first: float, last: float) -> list[float]:
    """Both ends, a whole frame and a fractional one; quarters are exact in Blender's float32 clock."""
    inside = (math.floor(first + (last - first) / 3), math.floor(first + (last - first) * 2 / 3) + 0.25)
    return sorted({first, last, *(frame for frame in inside if first < frame < last)})


def spread_frames(first: float, last: float, most: int = 60) -> list[float]:
    """Both ends of a span and each whole frame in it, or as many as allowed, evenly spaced."""
    step = max(math.ceil((last - first) / most), 1)
    return sorted({first, last, *range(math.ceil(first), math.floor(last) + 1, step)})


def whole_frames(first: float, last: float) -> list[float]:
    """Each whole frame of a span, and both its ends."""
    if last - first > MAX_FRAMES:
        raise UserError(f"An action that needs baking is over {MAX_FRAMES} frames long. Choose others with --action.")
    return spread_frames(first, last, MAX_FRAMES)
