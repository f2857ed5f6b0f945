"""Limits on the size of inputs. Each is far above real use; docs/troubleshooting.md lists them."""

from .rows import InputError

MAX_FILE_BYTES = 2**30
# An archive's members are unpacked one at a time, so the whole may be larger than one file may.
MAX_ARCHIVE_BYTES = 16 * MAX_FILE_BYTES
# A streamed file must have a place to cut it within this many bytes.
MAX_CHUNK_BYTES = 2**27
MAX_ERROR_CHARACTERS = 2000
MAX_TEXT_CHARACTERS = 100_000
MAX_ATTRIBUTE_CHARACTERS = 200
MAX_LABEL_CHARACTERS = 100
MAX_ATTRIBUTES = 200
MAX_TREE_LINE_CHARACTERS = 100_000
MAX_MESSAGE_LINES = 500
MAX_ANSWER_CHARACTERS = 2_000_000
MAX_TRUTH_CHARACTERS = 20_000
MAX_BAD_RECORDS = 1000
MAX_YAML_CHARACTERS = 4_000_000
MAX_YAML_VALUES = 200_000
MAX_YAML_DEPTH = 100
MAX_TABLE_CELLS = 50_000_000


class TooLargeError(InputError):
    """A file, or what it unpacks to, is larger than `MAX_FILE_BYTES`."""


def too_large(what: str) -> TooLargeError:
    return TooLargeError(
        f"{what} holds more than {MAX_FILE_BYTES // 2**20:,} MiB. Split it into smaller files."
    )


def within_length(text: str | None, limit: int, what: str, line: int | None) -> str | None:
    """Return the text, or raise InputError for the whole file if it is over the limit."""
    # Skipping only a file's longest rows would bias its figures.
    if text is not None and len(text) > limit:
        raise InputError(
            f"{what} has {len(text):,} characters and the limit is {limit:,}, so the file was not "
            "read. Shorten it.",
            line,
        )
    return text


def require_table_size(decoded_bytes: int, cells: int) -> None:
    if decoded_bytes > MAX_FILE_BYTES:
        raise too_large("Unpacked, the file")
    if cells > MAX_TABLE_CELLS:
        raise InputError(f"The table has more than {MAX_TABLE_CELLS:,} cells. Split it.")
