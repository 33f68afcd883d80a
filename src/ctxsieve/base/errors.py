"""The one error that interfaces show as it is."""


class UserError(Exception):
    """The input is bad or has been refused. The message names the cause."""
