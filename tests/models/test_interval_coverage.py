"""Each 95% interval holds the true value about that often, in seeded synthetic runs.

Every run draws its own tasks, whose chances of success follow a beta distribution. The true
values are that distribution's moments. `pytest -s` prints the coverages.
"""

import random
from itertools import product
from math import prod

import pytest

from tests.ingest.readers.conversations.conversation_samples import call, reply, say
from tests.workspaces import write

pytestmark = pytest.mark.release

RUNS, TASKS = 400, 20
ALPHA, BETA = 0.9, 0.6
MEAN = ALPHA / (ALPHA + BETA)
# The second run of each pair does a task as the first would, unless this chance spoils it.
HANDICAP = 0.2
CRASHES = 0.15
REFERENCE = "{project_name: events, reference_trajectory: ['Tool: g']}"
# Nearly every task is always solved, and one in twenty never is.
EASY = (0.475, 0.025)
# With 400 runs, a true 95% falls below 92% once in 200 times. With 200 pairs, so does 91%.
LEAST_FOR_RUNS, LEAST_FOR_PAIRS = 0.92, 0.91
TRIALS = {
    "single": lambda rng, chance: 1,
    "equal": lambda rng, chance: 3,
    # Hard tasks are tried more often, which drags a pooled rate down.
    "unequal": lambda rng, chance: rng.choice([2, 8]) if chance < 0.3 else 1,
}


def moment(a, b, k):
    """The mean of p ** k, where p follows Beta(a, b)."""
    return prod((a + i) / (a + b + i) for i in range(k))


def draws(design):
    """A row for each trial of each pair of runs, and whether it was solved."""
    rng = random.Random(f"{design} {TASKS}")
    for pair in range(RUNS // 2):
        for task in range(TASKS):
            chance = rng.betavariate(ALPHA, BETA)
            for model, share in (("a", 1), ("b", 1 - HANDICAP)):
                for trial in range(TRIALS[design](rng, chance)):
                    row = {"project": f"{design}-{pair}", "model": model}
                    yield row | {"task_id": task, "trial": trial}, rng.random() < chance * share


def sessions(design, crashes=0.0):
    rng, rng_of_scores = random.Random(1), random.Random(5)
    return [
        row
        # The verdict alone matters here, and messages would double the time of reading.
        | {"messages": [] if row["task_id"] else [say()]}
        | (
            {"score": (3 if is_solved else 0) + rng_of_scores.uniform(0, 2)}
            if design == "unequal"
            else {}
        )
        | ({"error": "OSError: gone"} if rng.random() < crashes else {"success": is_solved})
        for row, is_solved in draws(design)
    ]


def sessions_without_tasks():
    rng = random.Random(2)
    return [
        {"project": f"none-{pair}", "model": model, "messages": [say()]}
        | {"success": rng.random() < MEAN * share}
        for pair in range(RUNS // 2)
        for model, share in (("a", 1), ("b", 1 - HANDICAP))
        for _ in range(TASKS)
    ]


def answers(design):
    return [
        row
        | {"model": row["model"] + row.pop("project"), "model_answer": "yes" if is_solved else ""}
        for row, is_solved in draws(design)
    ]


def table(prefix, tasks, a, b):
    """Ten trials a task."""
    rng, rows = random.Random(4), ["model,task_id,trial,model_answer"]
    for run, task in product(range(RUNS // 2), range(tasks)):
        chance = rng.betavariate(a, b)
        rows += (f"m{run},{prefix}{task},{n},{int(rng.random() < chance)}" for n in range(10))
    return "\n".join(rows)


def sessions_with_events():
    """A task's trials tend to end alike, and so do its retries."""
    rng, rows = random.Random(3), []
    for run in range(RUNS):
        for task in range(10):
            chance, recovery = (rng.betavariate(ALPHA, BETA) for _ in range(2))
            for trial in range(rng.choice([1, 1, 3])):
                messages = []
                for _ in range(rng.choice([1, 1, 2])):
                    has_recovered = rng.random() < recovery
                    for text in ["Error", *([] if has_recovered else ["Error"]), "ok"]:
                        messages += [call(("id", "f")), reply("id", text)]
                row = {"project": "events", "model": f"m{run}", "task_id": task, "trial": trial}
                rows.append(row | {"messages": messages, "success": rng.random() < chance})
    return rows


@pytest.fixture(scope="module")
def simulated(build_once):
    def fill(root):
        files = {
            "single.jsonl": sessions("single"),
            "equal.jsonl": sessions("equal", crashes=CRASHES),
            "unequal.jsonl": sessions("unequal"),
            "five/metadata.csv": "task_id,answer\n" + "".join(f"f{n},1\n" for n in range(5)),
            "five/runs.csv": table("f", 5, ALPHA, BETA),
            "easy/metadata.csv": "task_id,answer\n" + "".join(f"e{n},1\n" for n in range(TASKS)),
            "easy/runs.csv": table("e", TASKS, *EASY),
            "none.jsonl": sessions_without_tasks(),
            "events.jsonl": sessions_with_events(),
            "reference_trajectory.yaml": REFERENCE,
            "quiz/metadata.jsonl": [{"task_id": n, "Final answer": "yes"} for n in range(TASKS)],
            "quiz/equal.jsonl": answers("equal"),
            "quiz/unequal.jsonl": answers("unequal"),
        }
        write(root, files)

    return build_once("simulated", fill)


def coverage(built, mart, column, truth, where, expected_rows):
    query = f"""
        select count(*), avg(coalesce({truth} between {column}_low and {column}_high, false)::int)
        from {mart} where {where}
    """
    [(rows, share)] = built.tuples(query)
    print(f"{mart}.{column} where {where}: {share:.1%} of {rows}")
    assert rows >= 0.98 * expected_rows
    return share


def of_run(value, k=1):
    """The second run of a pair has its handicap on each of k trials."""
    return f"{value} * if(model like 'b%', {(1 - HANDICAP) ** k}, 1)"


SURVIVAL = 1 - CRASHES
KEPT = f"if(model like 'b%', {1 - HANDICAP}, 1) * {SURVIVAL}"
SQUARE = moment(ALPHA, BETA, 2)
RATES = [
    ("success_rates", "success_rate", of_run(MEAN), "run like 'single%'"),
    ("success_rates", "success_rate", of_run(MEAN), "run like 'equal%'"),
    ("success_rates", "success_rate", of_run(MEAN), "run like 'unequal%'"),
    ("success_rates", "success_rate", of_run(MEAN), "run like 'none%'"),
    ("success_rates", "success_rate_over_all_sessions", f"{MEAN} * {KEPT}", "run like 'equal%'"),
    ("answer_accuracy", "accuracy", of_run(MEAN), "run like 'quiz/equal%'"),
    ("answer_accuracy", "accuracy", of_run(MEAN), "run like 'quiz/unequal%'"),
    ("answer_accuracy", "accuracy_over_all_tasks", of_run(MEAN), "run like 'quiz/unequal%'"),
    ("pass_rates", "pass_hat_k", f"{SQUARE} * pow({KEPT}, 2)", "run like 'equal%' and k = 2"),
    (
        *("pass_rates", "pass_at_k", f"2 * {MEAN} * {KEPT} - {SQUARE} * pow({KEPT}, 2)"),
        "run like 'equal%' and k = 2",
    ),
    (
        *("pass_rates", "pass_hat_k", of_run(moment(ALPHA, BETA, 3), 3)),
        "run like 'quiz/equal%' and k = 3",
    ),
    (
        "score_summaries",
        "mean",
        f"1 + {of_run(3 * MEAN)}",
        "name = 'score'",
    ),
    ("retry_recovery", "recovery_rate", MEAN, "retry_attempt = 1"),
    ("common_deviations", "success_rate_with", MEAN, "step ilike 'tool: g'"),
]


@pytest.mark.parametrize(("mart", "column", "truth", "where"), RATES)
def test_a_rates_interval_covers(simulated, mart, column, truth, where):
    assert LEAST_FOR_RUNS <= coverage(simulated, mart, column, truth, where, RUNS) <= 0.99


@pytest.mark.parametrize(
    ("file", "method", "truth"),
    [
        ("single", "mcnemar", MEAN * HANDICAP),
        ("equal", "paired_t", MEAN * HANDICAP * SURVIVAL),
        ("unequal", "paired_t", MEAN * HANDICAP),
        ("none", "newcombe", MEAN * HANDICAP),
    ],
)
def test_a_differences_interval_covers(simulated, file, method, truth):
    where = f"run_a like '{file}%' and run_a < run_b and method = '{method}'"
    share = coverage(simulated, "run_comparisons", "difference", truth, where, RUNS / 2)
    assert LEAST_FOR_PAIRS <= share <= 0.995


@pytest.mark.parametrize(("folder", "truth"), [("five", MEAN), ("easy", EASY[0] / sum(EASY))])
def test_the_weak_spots_are_no_worse_than_the_manual_says(simulated, folder, truth):
    where = f"run like '{folder}/%'"
    assert coverage(simulated, "answer_accuracy", "accuracy", truth, where, RUNS / 2) >= 0.85
