"""The sentences of `left_out`."""

from collections.abc import Iterable


def quoted(names: Iterable[str], limit: int = 12) -> str:
    """Names for a sentence: "A", "B" and 3 more."""
    names = list(names)
    shown = ", ".join(f'"{name}"' for name in names[:limit])
    return f"{shown} and {len(names) - limit} more" if len(names) > limit else shown


class Notes:
    """Remarks, each made once and followed by everything that it holds for."""

    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, remark: str, subjects: Iterable[str]) -> None:
        for subject in subjects:
            self._subjects.setdefault(remark, {})[subject] = None

    def sentences(self) -> list[str]:
        return [f"{remark}: {quoted(subjects)}." for remark, subjects in self._subjects.items()]
