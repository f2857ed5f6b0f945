"""What the agents that work on SWE-bench's instances share: their runs' folders and tasks."""

import re

from ...rows import Session
from ...source import Source
from ..toolkit.runs import folder_as_run, move_to, without_last
from ..toolkit.session_file import SessionFile

SWE_BENCH = "SWE-bench"

_INSTANCE_ID = re.compile(r"[\w.-]+__[\w.-]+")
_TRAJECTORY_FOLDERS = ("trajs", "trajectories")


def run_folder(source: Source, instance_id: str | None = None) -> str:
    return without_last(without_last(source.folder, instance_id), *_TRAJECTORY_FOLDERS)


def instance_session(file: SessionFile, name: str, task_id: str | None, line: int) -> Session:
    """A session in a file of its own, which may stand in a folder of its own."""
    session = file.session(name, line)
    move_to(session, folder_as_run(run_folder(file.source, name), "trajectories"))
    set_instance(session, task_id)
    return session


def set_instance(session: Session, task_id: str | None) -> None:
    """Ids such as `owner__repo-123` are the same instance in every edition of SWE-bench."""
    session.task_id = task_id
    if task_id and _INSTANCE_ID.fullmatch(task_id):
        session.project = session.dataset = SWE_BENCH
