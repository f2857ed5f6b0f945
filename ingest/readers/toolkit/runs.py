"""Which run a file's rows belong to: the file itself, or the folder that it stands in."""

from typing import TypedDict

from ...rows import RunMember
from ...source import Source


class RunPlace(TypedDict):
    run: str
    run_source: str


def file_as_run(source: Source) -> RunPlace:
    """For a file of many answers or sessions."""
    return {"run": source.path_without_suffix, "run_source": source.path}


def folder_as_run(folder: str, name_at_top: str) -> RunPlace:
    """For files of one each. The workspace's own folder has no path to name a run by."""
    return {"run": folder or name_at_top, "run_source": folder}


def move_to(member: RunMember, place: RunPlace) -> None:
    member.run, member.run_source = place["run"], place["run_source"]


def without_last(folder: str, *names: str | None) -> str:
    """The folder that holds a tool's own subfolders, such as one for each task."""
    while folder and folder.rpartition("/")[2] in names:
        folder = folder.rpartition("/")[0]
    return folder
