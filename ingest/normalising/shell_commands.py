"""Tell whether a shell command may change anything, and whether its exit code is an answer."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .programs import program_in

# Each of these exits with 1 to say "no match", "they differ" or "false", and with more for a fault.
_PREDICATES = {
    *("grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "diff", "cmp", "test", "[", "[["),
    *("which", "command", "type", "pgrep", "pidof", "git grep", "git diff"),
}
_NEVER_FAIL = {"cd", "pushd", "popd", "export", "echo", "printf", "true", "pwd", "sleep"}
_READERS = {
    *("cat", "nl", "head", "tail", "less", "ls", "tree", "find", "sed", "awk", "wc", "sort"),
    *("uniq", "cut", "tr", "stat", "file", "du", "df", "ps", "date"),
    *("git status", "git log", "git show"),
}
_CHANGE_NOTHING = _PREDICATES | _NEVER_FAIL | _READERS
# xargs exits with this if any run of its command exits with a code from 1 to 125.
_XARGS_FAILED = 123

_QUOTED = re.compile(r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|(?<!\S)#[^\n]*""", re.DOTALL)
_HARMLESS_REDIRECTION = re.compile(r"[\d&]?>+ ?(?:/dev/null|&\d)")
_WRITES = re.compile(
    r">|\bsed [^;|&\n]{0,500}?(?<= )(?:-[a-zA-Z]*i|--in-place)"
    r"|\bsort -o|-delete\b|-exec\w* (?!grep)"
)
# A command may also stand inside double quotes.
_SUBSTITUTION = re.compile(r'"[^"\n]*\$\(')
_SEPARATOR = re.compile(r"[;|&\n()`]+")
_COMPLAINT = re.compile(
    r"No such file or directory|command not found|: not found|syntax error|unexpected EOF"
    r"|Permission denied|Traceback \(most recent call last\)"
)


@lru_cache(maxsize=256)
def may_write(command: str) -> bool:
    """Return false only if all of the command is known to read, as `cat`, `ls` and `grep` do."""
    # A long command nearly always shows in its first line that it writes.
    first_line, _, rest = command.partition("\n")
    if (rest and "<<" in first_line) or ("$(" in command and _SUBSTITUTION.search(command)):
        return True
    bare = _without_quoted(command)
    return bool(_WRITES.search(bare)) or any(
        _program(part) not in _CHANGE_NOTHING for part in _SEPARATOR.split(bare) if part.strip()
    )


def is_answered_by_exit(command: str, exit_code: int, output: str) -> bool:
    """Return whether the code can only be the answer of a program such as `grep` or `diff`."""
    deciders = list(_deciders(command))
    uses_xargs = any(part.split()[:1] == ["xargs"] for part in deciders)
    if exit_code != (_XARGS_FAILED if uses_xargs else 1):
        return False
    programs = set(map(_program, deciders)) - _NEVER_FAIL
    # What diff prints is the files' text, and no complaint of its own.
    is_text = programs <= {"diff", "git diff"} and re.search(r"\n(?:---|[<>] |@@)|\\n@@", output)
    return (
        bool(programs)
        and programs <= _PREDICATES
        and bool(is_text or not _COMPLAINT.search(output))
    )


def _deciders(command: str) -> Iterator[str]:
    """Yield the commands whose code the whole may exit with: the end of each last pipeline."""
    bare = re.sub(r"(&&|\|)\s+", r"\1 ", _without_quoted(command))
    last_list = re.split(r"[;\n]|\|\|", bare.rstrip("; \t\n"))[-1]
    for pipeline in last_list.split("&&"):
        is_piped, _, last = pipeline.strip("() ").rpartition("|")
        # A filter such as `head` doesn't fail on what is piped to it.
        if not (is_piped and _program(last) in _READERS):
            yield last


def _without_quoted(command: str) -> str:
    """Return the command with `_` for each quoted text, and without comments."""
    bare = _QUOTED.sub(
        lambda found: " " if found[0][0] == "#" or found[0] == "\\\n" else "_", command
    )
    return _HARMLESS_REDIRECTION.sub("", bare)


def _program(simple_command: str) -> str | None:
    words = simple_command.split()
    program = program_in(iter(words[1:] if words[:1] == ["xargs"] else words))
    if program == "git":
        return f"git {next((word for word in words[1:] if word.isalpha() and word != 'git'), '')}"
    return program
