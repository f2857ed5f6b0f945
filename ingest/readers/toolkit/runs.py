"""Name the run that a file's rows belong to, after the file itself or its folder."""

from typing import TypedDict

from ...rows import RunMember
from ...source import Source


class RunPlace(TypedDict):
    run: str
    run_source: str


def file_as_run(source: Source) -> RunPlace:
    """Return the run of a file that holds many answers or sessions: the file itself."""
    return {"run": source.path_without_suffix, "run_source": source.path}


def folder_as_run(folder: str, name_at_top: str) -> RunPlace:
    """Return the run of a folder with a file a session. The workspace's own takes `name_at_top`."""
    return {"run": folder or name_at_top, "run_source": folder}


def move_to(member: RunMember, place: RunPlace) -> None:
    member.run, member.run_source = place["run"], place["run_source"]


def without_last(folder: str, *names: str | None) -> str:
    """Return the folder without these names at its end, such as a tool's subfolder for a task."""
    while folder and folder.rpartition("/")[2] in names:
        folder = folder.rpartition("/")[0]
    return folder
