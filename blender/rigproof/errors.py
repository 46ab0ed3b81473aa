class UserError(Exception):
    """A mistake that the user can mend; the message says how."""


def quoted(names: list[str], limit: int = 12) -> str:
    """Names for a sentence: "A", "B" and 3 more."""
    shown = ", ".join(f'"{name}"' for name in names[:limit])
    return f"{shown} and {len(names) - limit} more" if len(names) > limit else shown
