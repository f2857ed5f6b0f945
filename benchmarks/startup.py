"""Commands on small inputs, where starting is most of the work. Each is a whole process."""

import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from .answers import TRUTH_FILE, real_gaia_folder, write_answers
from .figures import Figure
from .processes import TRACEMART, Command, timed
from .scratch import DEMO, REPOSITORY, Scratch
from .workload import MODELS

# `dbt --version` asks the network for the latest version. Without that, it is only quicker.
_DBT = (
    sys.executable,
    "-c",
    "import dbt.version; dbt.version.get_latest_version = lambda version_url=None: None\n"
    "from dbt.cli.main import cli; cli()",
)


def measure(scratch: Scratch) -> Iterator[Figure]:
    demo, output = scratch.folder / "inputs" / "demo", scratch.output("demo")
    shutil.copytree(DEMO, demo, ignore=shutil.ignore_patterns(".tracemart", "tracemart[._][dh]*"))
    build: Command = [*TRACEMART, "build", demo, "--warehouse-dir", output]
    dbt_output = scratch.output("demo_by_dbt")
    dbt_build: Command = [
        *("env", f"TRACEMART_WORKSPACE={demo}", f"TRACEMART_WAREHOUSE_DIR={dbt_output}", *_DBT),
        *("build", "--project-dir", REPOSITORY, "--profiles-dir", REPOSITORY),
        *("--target-path", scratch.output("target"), "--log-path", scratch.output("logs")),
    ]
    # After these, this machine has a plan, and dbt has its saved parse.
    timed(build)
    timed(dbt_build)

    times = _medians(build, dbt_build, 3, (demo / "quiz" / "answers" / "heron.jsonl").touch)
    yield Figure("Rebuild of the demo, one input changed", "plain `dbt build`", *times, "s", 0.35)
    times = _medians(build, dbt_build, 3, lambda: list(map(shutil.rmtree, (output, dbt_output))))
    yield Figure("First build of the demo", "plain `dbt build`", *times, "s", 0.35)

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
    ours: Command, theirs: Command, rounds: int, prepare: Callable[[], object] = lambda: None
) -> tuple[float, float]:
    """They take turns, so that a busy moment slows them alike."""
    our_times, their_times = [], []
    for _ in range(rounds):
        prepare()
        our_times.append(timed(ours).seconds)
        their_times.append(timed(theirs).seconds)
    return median(our_times), median(their_times)
