"""Every mart from a Spark with two executor processes equals DuckDB's."""

import json
import random

import duckdb
import pytest

from tests.cases import (
    agent_cases,
    audit_cases,
    cause_cases,
    counting_cases,
    finding_cases,
    record_cases,
    scale_cases,
    score_cases,
    table_cases,
    worked_cases,
)
from tests.cases.secret_cases import KEYS, PASSWORD
from tests.comparing import differences, mart_names
from tests.outside_data import ROOT
from tests.paths import DEMO, REPOSITORY
from tests.spark.engines import SMALL, add_settings
from tests.workspaces import Built, build, copy_tree, write

pytestmark = pytest.mark.release

MARTS = sorted(file.stem for file in (REPOSITORY / "models" / "marts").rglob("*.sql"))
SECRET_TRUTH = worked_cases.truth(key=KEYS["github"], url=PASSWORD)
SECRET_ANSWERS = worked_cases.answers(key=KEYS["github"], url=f"redis://:{PASSWORD}@cache")
SEED = "task_id,model_answer\nawkward-1,3\n"
PUBLIC_DATA = ["data/gaia", "data/tau", "data/inspect", "data/traces", "cases/recruitment"]
# Text on which the engines' regular expressions, letter case, sorting and JSON might part.
PIECES = [
    *("1,000", "1,000é", "1.5", "-3", "٣", "three", "km", "%", "_", "\\", "'", '"', "$1", "a;b"),
    *("İ", "ΟΔΟΣ", "οδος", "ß", "😀", "\uffee", "Final answer: ", "\x1f", "\x7f", "\x85", "\u2028"),
    *("\n", "\t", "\xa0", " ", " ", ", "),
]


def awkward_files():
    rng = random.Random(7)

    def text():
        return "".join(rng.choices(PIECES, k=rng.randint(1, 3)))

    truths = {f"awkward-{n}": text() for n in range(400)}
    files = {"awkward/metadata.jsonl": worked_cases.truth(**truths)}
    for run in ("it's 100%", "back\\slash {{ x }}"):
        files[f"awkward/{run}.jsonl"] = [
            {
                "task_id": task,
                "model_answer": rng.choice([text(), truth + text(), text() + truth, truth.upper()]),
                "trial": rng.choice([None, 1, 2]),
            }
            for task, truth in [*truths.items(), *list(truths.items())[:50]]
        ]
    names = [f"t{piece}t" for piece in PIECES if piece.strip()]
    reference = {"project_name": "Odd", "reference_trajectory": [f"TOOL: {n}" for n in names]}
    files["awkward/reference_trajectory.yaml"] = json.dumps(
        reference, ensure_ascii=False
    ).translate({code: f"\\u{code:04x}" for code in (0x7F, 0x85, 0x2028)})
    for n in range(5):
        tree = worked_cases.tools(*rng.sample(names, 8))
        files |= worked_cases.session(f"awkward/M/Odd/test_results/s{n}", tree)
    return files


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    """DuckDB's warehouse, Spark's, and the folder of Spark's own marts."""
    base = tmp_path_factory.mktemp("engines")
    root = write(base / "inputs", worked_cases.files() | awkward_files())
    write(root / "secrets", {"metadata.jsonl": SECRET_TRUTH, "run.jsonl": SECRET_ANSWERS})
    write(root / "agents", agent_cases.files())
    write(root / "audit", {name: file for name, file in audit_cases.files().items() if "/" in name})
    write(root / "causes", cause_cases.files())
    write(root / "record", record_cases.files())
    write(root / "counting", counting_cases.files())
    write(root / "findings", finding_cases.files())
    write(root / "tables", table_cases.files())
    write(root / "without_ids", table_cases.without_ids())
    write(root, {name: file for name, file in score_cases.files().items() if "/" in name})
    write(root, {name: file for name, file in scale_cases.files().items() if "/" in name})
    for folder in ("help-desk", "quiz", "trips"):
        copy_tree(DEMO / folder, root / "demo" / folder)
    for folder in PUBLIC_DATA:
        if (ROOT / folder).exists():
            copy_tree(ROOT / folder, root / folder)
    # Its seed would be read as a run, if either engine took it for an input.
    write(root, {"dbt_project.yml": "{name: mine, profile: tracemart}", "seeds/s.csv": SEED})
    write(root, {"packages.yml": "packages: [{local: .tracemart-package}]"})
    (root / "demo" / "latest").symlink_to(root / "demo" / "trips")
    add_settings(
        root,
        **score_cases.SETTINGS,
        scores=scale_cases.SETTINGS["scores"],
        # Only the turns of the counting cases have this attribute.
        traces={"session": {"attribute": "talk"}},
        infrastructure_errors=["RateLimitError"],
        list_prices=True,
        tools=finding_cases.TOOLS,
        spark={
            "master": "local-cluster[2,1,2048]",
            "output": str(base / "marts"),
            "detail": {"sessions_per_run": 1_000_000},
            "config": SMALL | {"spark.executor.memory": "2g"},
        },
    )
    earlier = [
        {"run": "demo/quiz/answers/heron", "recorded_at": "2026-01-02T03:04:05", "scored": 3}
    ]
    for engine in ("duckdb", "spark"):
        write(base / engine, {"tracemart_history.jsonl": earlier})
        build(root, "--engine", engine, "--warehouse-dir", base / engine)
    return Built(base / "duckdb"), Built(base / "spark"), base / "marts"


@pytest.mark.parametrize("mart", MARTS)
def test_a_mart_is_the_same_on_both_engines(engines, mart):
    on_duckdb, on_spark, output = engines
    rows = on_duckdb.value(f"select count(*) from {mart}")
    assert rows > 0
    assert differences(on_duckdb, on_spark, mart)[:3] == []
    written = duckdb.read_parquet(str(output / mart / "*.parquet"))
    assert written.count("*").fetchall() == [(rows,)]


def test_nothing_else_is_published_and_the_scratch_is_gone(engines):
    on_spark = engines[1]
    assert mart_names(on_spark) == MARTS
    assert list((on_spark.root / ".tracemart" / "spark").iterdir()) == []
