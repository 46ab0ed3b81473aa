from contextlib import ExitStack

from bpy.types import bpy_struct


class Changes(ExitStack):
    """Temporary changes to the user's scene, taken back in reverse order when the `with` block ends."""

    def set(self, struct: bpy_struct, name: str, value: object) -> None:
        before = getattr(struct, name)
        if before != value:
            setattr(struct, name, value)
            self.callback(setattr, struct, name, before)
