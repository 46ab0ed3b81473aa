"""What the document says about itself: the sentences of `left_out`, and `omissions`."""

from collections.abc import Iterable
from typing import Literal

from .values import Json

OmissionKind = Literal["PYTHON_DRIVER", "ANIMATION", "GEOMETRY", "SHAPE_KEY", "MISSING_DATA", "NEWER_FILE"]


def quoted(names: Iterable[str], limit: int = 12) -> str:
    """Names for a sentence: "A", "B" and 3 more."""
    names = list(names)
    shown = ", ".join(f'"{name}"' for name in names[:limit])
    return f"{shown} and {len(names) - limit} more" if len(names) > limit else shown


class Notes:
    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}
        self._omissions: dict[str, Json] = {}

    def add(self, remark: str, subjects: Iterable[str]) -> None:
        """Each remark is made once, followed by everything that it holds for."""
        for subject in subjects:
            self._subjects.setdefault(remark, {})[subject] = None

    def omit(self, kind: OmissionKind, name: str, reason: str) -> None:
        """Records something that Blender shows and the document lacks, so that no export passes without it."""
        self._omissions[reason] = {"kind": kind, "name": name, "reason": reason}

    def entries(self) -> Json:
        sentences = [f"{remark}: {quoted(subjects)}." for remark, subjects in self._subjects.items()]
        return {"left_out": sentences, "omissions": list(self._omissions.values())}
