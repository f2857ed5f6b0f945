"""Which tables are runs, ground truth, scores or no results."""

import pytest

from tests.ingest.helpers import read_file
from tests.ingest.readers.table_samples import GIVEN, LONG, MARKS, TRUTHS, as_csv, table
from tracemart.ingest import Answer


def test_a_file_of_results_that_passes_for_truth_says_so(tmp_path):
    rows = table(id="1|2|3|4", ground_truth=TRUTHS, otter=LONG)
    [problem] = read_file(tmp_path, "results.csv", as_csv(rows))[2]
    assert "read as ground truth" in problem.message and "otter" in problem.message


@pytest.mark.parametrize("column", ["classification", "label", "failure_category"])
def test_a_judges_labels_stay_a_file_of_scores(tmp_path, column):
    rows = table(task_id="a|b", faithfulness="1|0.5", **{column: "tool|plan"})
    assert read_file(tmp_path, "labels.json", {"classifications": rows})[0] == "scores"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("exam.csv", table(id="1|2", student="Ada|Bo", score="71|40", passed="yes|no")),
        ("tickets.csv", table(id="1|2", subject="Login|Refund", resolved="True|False")),
        ("payments.csv", table(id="1|2", amount="5|9", success="True|False")),
        ("films.csv", table(title="Kiln|Clay", year="1990|1991", rating="7.5|6.1")),
        ("iris.csv", table(id="1|2", petal="1.4|4.7", target="0|1")),
        ("reviews.csv", table(id="1|2", text="Good pot|Bad pot", label="1|0")),
        ("results.csv", table(model="otter|vole", accuracy="0.5|0.7", f1="0.6|0.8")),
        ("results.csv", table(task="mmlu|gsm8k", accuracy="0.5|0.7", n="100|200")),
        ("history.csv", table(epoch="1|2", loss="0.9|0.4", accuracy="0.5|0.7")),
        ("requests.jsonl", table(id="1|2", level="INFO|ERROR", response="OK|Gone", success="1|0")),
        ("results.json", {"gpt-4": 0.8, "llama-3": 0.5}),
        (
            "results.json",
            {"level1": {"correct": 3, "total": 5}, "level2": {"correct": 1, "total": 4}},
        ),
        ("summary.json", {"model": "otter", "total": 20, "correct": 12, "accuracy": 0.6}),
        ("package.json", {"name": "kiln", "version": "1.0.0", "output": "dist"}),
    ],
)
def test_ordinary_data_stays_out_quietly(tmp_path, name, content):
    content = as_csv(content) if name.endswith("csv") else content
    assert read_file(tmp_path, name, content) == (None, [], [])


@pytest.mark.parametrize("name", ["otter.csv", "metadata.csv", "ground_truth.csv"])
@pytest.mark.parametrize("outcome", [{"generated": GIVEN}, {"passed": MARKS}, {"otter": GIVEN}])
def test_answers_or_verdicts_are_never_truth_alone(tmp_path, name, outcome):
    rows = table(id="1|2|3|4", ground_truth=TRUTHS, **outcome)
    found = read_file(tmp_path, name, as_csv(rows))[1]
    assert [row.truth for row in found if isinstance(row, Answer)] == TRUTHS.split("|")
