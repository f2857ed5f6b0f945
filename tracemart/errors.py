"""The error that users are meant to see."""


class TracemartError(Exception):
    """Unusable input or usage. The message gives the cause and the remedy."""

    exit_code = 2
