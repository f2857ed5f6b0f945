import random
import socket
from datetime import datetime
from importlib.util import find_spec

import pytest

from tests.paths import REPOSITORY
from tests.workspaces import tracemart
from tracemart.formatting import numbers as units
from tracemart.formatting.labels import short_labels
from tracemart.streamlit_app.runs import describe_runs
from tracemart.streamlit_app.session.waterfall import assumed_starts, clock_starts

APP = REPOSITORY / "streamlit_app"


def spans(*rows):
    names = ("span_id", "parent_span_id", "duration_ms", "started_at")
    return [dict(zip(names, row, strict=False)) for row in rows]


def run_row(run, model, project="p"):
    labels = {"run": run, "model": model, "project": project, "dataset": None}
    return labels | {"answers": 0, "sessions": 1}


def test_without_a_clock_siblings_follow_each_other():
    tree = spans(("r", None, 10), ("a", "r", None), ("a1", "a", 2), ("a2", "a", 3), ("b", "r", 4))
    assert assumed_starts(tree) == {"r": 0, "a1": 0, "a2": 2, "b": 5}


def test_siblings_that_cannot_have_followed_each_other_start_together():
    tree = spans(("r", None, 5), ("s", None, 10), ("a", "s", 8), ("b", "s", 9))
    assert assumed_starts(tree) == {"r": 0, "s": 5, "a": 5, "b": 5}


def test_the_clock_is_used_only_if_it_places_every_bar():
    early, late = datetime(2026, 1, 1, 0, 0, 1), datetime(2026, 1, 1, 0, 0, 3)
    assert clock_starts(spans(("a", None, 1, late), ("b", None, 1, early))) == {"a": 2000, "b": 0}
    assert clock_starts(spans(("a", None, 1, late), ("b", None, 1, None))) is None


def test_models_shown_together_differ_in_colour_among_many():
    rows = [run_row(f"{n:02}", f"{n:02}", f"p{n % 8}") for n in range(40)]
    assert len({(run.group, run.colour) for run in describe_runs(rows).values()}) == 40


def test_adding_runs_changes_no_colour():
    rows = [run_row(m, m) for m in "zyxwvutsrq"]
    few, many = describe_runs(rows[:2]), describe_runs(rows)
    assert [run.colour for run in few.values()] == [many[run].colour for run in few]


@pytest.mark.parametrize("seed", range(20))
def test_shortened_names_stay_apart_wherever_they_differ(seed):
    draw = random.Random(seed)
    base = "organisation__a-very-long-model-name__scaffold-react__temperature-0.7__seed-00"
    places = [draw.randrange(len(base)) for _ in range(12)]
    names = {base[:place] + draw.choice("XYZ") + base[place + 1 :] for place in places}
    short = short_labels({name: name for name in names})
    assert len(set(short.values())) == len(names)
    assert sum(map(len, short.values())) < sum(map(len, names))


@pytest.mark.parametrize(
    ("models", "labels"),
    [
        (["m", "m", "n"], ["mon", "tue", "n"]),
        (["m", "m", "mon"], ["mon", "tue", "wed"]),
    ],
)
def test_a_run_goes_by_its_model_unless_that_is_ambiguous(models, labels):
    rows = [*map(run_row, ("mon", "tue", "wed"), models), run_row("zed", "m", "other")]
    assert [run.label for run in describe_runs(rows).values()] == [*labels, "m"]


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (units.duration, None, "N/A"),
        (units.duration, 999.7, "1.0 s"),
        (units.duration, 150_000, "2.5 min"),
        (units.dollars, 0.00002, "<$0.0001"),
        (units.dollars, 0, "$0.00"),
        # One mean, summed in two orders.
        (units.amount, 0.20750000000000005, "0.207"),
        (units.amount, 0.20749999999999996, "0.207"),
        (units.p_value, 1e-9, "<0.0001"),
        (units.p_value, 0.04996, "0.04996"),
    ],
)
def test_units(write, value, text):
    assert write(value) == text


def test_no_module_shadows_another_from_the_scripts_folder():
    """Streamlit puts that folder first on sys.path."""
    for name in {path.stem for path in [*APP.glob("[!_]*.py"), *APP.glob("[!_]*/")]}:
        spec = find_spec(name)
        assert spec is None or str(spec.origin).startswith(str(APP)), name


def test_a_port_in_use_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = tracemart("dashboard", tmp_path, "--port", taken.getsockname()[1])
    assert done.returncode == 2
    assert "Give another with --port" in done.stderr
