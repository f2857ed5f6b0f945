"""The error that users are meant to see."""

from pathlib import Path


class TracemartError(Exception):
    """Unusable input or usage. The message gives the cause and the remedy."""

    exit_code = 2


def read_file(file: Path) -> bytes:
    """Return a user's file as bytes, or raise an error that names it and the cause."""
    try:
        return file.read_bytes()
    except OSError as error:
        message = f"{file} can't be read ({error.strerror}). Check its permissions."
        raise TracemartError(message) from error
