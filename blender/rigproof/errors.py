class UserError(Exception):
    """A mistake that the user can mend; the message says how."""
