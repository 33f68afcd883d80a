"""The one error that interfaces show as it is."""


class UserError(Exception):
    """Bad input or a refusal. The message names the cause."""
