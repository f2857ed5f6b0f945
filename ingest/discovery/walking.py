"""Walk a folder tree in an order that lists each folder once, and under its own name."""

from collections.abc import Callable
from typing import NamedTuple


class Folder(NamedTuple):
    """A folder still to be listed. Those with the lowest `priority` number are listed first."""

    priority: int
    path: str
    real_path: str


# Links are listed after ordinary folders, so that a folder goes by its own name and not by that of
# a link such as `latest`. A test_results folder that may only hold data is listed last, once all
# projects are known.
ORDINARY, LINKED, UNCLEAR = range(3)


class WalkUpdate(NamedTuple):
    """The further folders, and the projects, that listing some folders found."""

    folders: list[Folder]
    projects: set[str]


def walk(root: str, list_folders: Callable[[list[Folder], set[str]], WalkUpdate]) -> None:
    """Call `list_folders` on one level at a time, so that a level can be shared among machines."""
    waiting = [Folder(ORDINARY, root, root)]
    seen: set[str] = set()
    projects: set[str] = set()
    while waiting:
        priority = min(folder.priority for folder in waiting)
        due = []
        for folder in sorted(folder for folder in waiting if folder.priority == priority):
            if priority == UNCLEAR or folder.real_path not in seen:
                seen.add(folder.real_path)
                due.append(folder)
        update = list_folders(due, projects)
        waiting = [folder for folder in waiting if folder.priority != priority] + update.folders
        projects |= update.projects
