"""Commands on small inputs, where starting is most of the work. Each is a whole process."""

import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from .answers import TRUTH_FILE, real_gaia_folder, write_answers
from .figures import Figure
from .processes import TRACEMART, Command, timed
from .scratch import DEMO, Scratch
from .workload import MODELS

# `dbt --version` asks the network for the latest version. Without that, it is only quicker.
_DBT = (
    sys.executable,
    "-c",
    "import dbt.version; dbt.version.get_latest_version = lambda version_url=None: None\n"
    "from dbt.cli.main import cli; cli()",
)
_ONE_MODEL_PROJECT = {
    "dbt_project.yml": "{name: one, profile: one, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "one: {target: db, outputs: {db: {type: duckdb, path: ':memory:'}}}",
    "models/one.sql": "select 1 as one",
}


def measure(scratch: Scratch) -> Iterator[Figure]:
    output, project = scratch.output("demo_startup"), scratch.folder / "one_model"
    build: Command = [*TRACEMART, "build", DEMO, "--warehouse-dir", output]
    dbt_build: Command = [*_DBT, "build", "--project-dir", project, "--profiles-dir", project]

    def start_afresh() -> None:
        for folder in (output, project):
            shutil.rmtree(folder, ignore_errors=True)
        (project / "models").mkdir(parents=True)
        for name, text in _ONE_MODEL_PROJECT.items():
            (project / name).write_text(text)

    times = _medians(build, dbt_build, 3, start_afresh)
    yield Figure("First build of the demo", "`dbt build` of a one-model project", *times, "s", 2.5)

    if "is up to date" not in timed(build).output:
        raise RuntimeError("The demo was built again, though nothing had changed.")
    times = _medians(build, [*_DBT, "--version"], 5)
    yield Figure("Rebuild of the demo, nothing changed", "`dbt --version`, offline", *times, "s", 1)

    answers, origin = _answers_file(scratch)
    score: Command = [*TRACEMART, "score", answers, "--truth", answers.with_name(TRUTH_FILE)]
    times = _medians(score, [sys.executable, "-c", "import duckdb"], 15)
    yield Figure(f"`score` of 165 {origin} answers", '`python -c "import duckdb"`', *times, "s", 3)


def _answers_file(scratch: Scratch) -> tuple[Path, str]:
    if real := real_gaia_folder():
        return real / "hf_gpt4.jsonl", "real GAIA"
    write_answers(scratch.folder / "answers", 165)
    return scratch.folder / "answers" / f"{MODELS[0]}.jsonl", "synthetic"


def _medians(
    ours: Command, theirs: Command, rounds: int, prepare: Callable[[], None] = lambda: None
) -> tuple[float, float]:
    """They take turns, so that a busy moment slows them alike."""
    our_times, their_times = [], []
    for _ in range(rounds):
        prepare()
        our_times.append(timed(ours).seconds)
        their_times.append(timed(theirs).seconds)
    return median(our_times), median(their_times)
