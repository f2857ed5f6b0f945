"""The manual's pages, the examples in them, and a reader who follows a page from its start."""

import re
import shlex

from tests.paths import REPOSITORY
from tests.workspaces import shell, tracemart, write

DOCS = REPOSITORY / "docs"
PAGES = ["../README.md", "../CHANGELOG.md", *sorted(page.name for page in DOCS.glob("*.md"))]
# A block that follows "Save it as `name`:" is a file for the reader to write.
_BLOCK = re.compile(
    r"(?:\bas\s`(?P<file>[^`]+)`:\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)


def text(page):
    return (DOCS / page).read_text("utf-8")


def examples(page):
    return list(_BLOCK.finditer(text(page)))


def blocks(page, language):
    found = [example["text"] for example in examples(page) if example["language"] == language]
    assert found
    return found


def run_line(folder, line):
    name, *arguments = shlex.split(line)
    return tracemart(*arguments, cwd=folder) if name == "tracemart" else shell(folder, line)


def follow(page, folder, run=run_line):
    """Save the page's files and run its commands, in order. Returns all that they printed."""
    printed = ""
    for example in examples(page):
        if example["file"]:
            write(folder, {example["file"]: example["text"]})
        elif example["language"] == "console":
            for session in re.split(r"^\$ ", example["text"], flags=re.MULTILINE)[1:]:
                line, *shown = session.splitlines()
                if line.startswith("cd "):
                    folder = (folder / line.removeprefix("cd ")).resolve(strict=True)
                    continue
                done = run(folder, line)
                printed += (output := done.stdout + done.stderr)
                fails = any(each.startswith("FAIL") for each in shown)
                assert done.returncode == int(fails), f"{line}\n{output}"
                assert_excerpt(shown, output)
    assert printed
    return printed


def assert_excerpt(lines, output):
    """Each line stands in the output, in this order. Spacing may differ, and `…` is any text."""
    rest = " ".join(output.split())
    for part in (" ".join(part.split()) for line in lines for part in line.split("…")):
        assert part in rest, f"{part}\n{output}"
        rest = rest[rest.index(part) + len(part) :]
