import pytest

from tests.ingest.readers.traces.reading import TRACE, read, span
from tests.ingest.readers.traces.talking import llm, said
from tracemart.ingest.options import Lookup

UUID = "7c9e6679-7425-40de-944b-e07fc1f90ae7"


def root(attributes, **lookups):
    return read([span(1, None, attributes)], **lookups)


@pytest.mark.parametrize(
    ("resource", "project"),
    [
        ({"service.name": "api", "openinference.project.name": "shop"}, "shop"),
        ({"service.name": "api"}, "api"),
        ({"service.name": "unknown_service:python"}, None),
    ],
)
def test_project(resource, project):
    assert read([span(1, resource={"attributes": resource})]).session.project == project


def test_without_a_task_nothing_is_guessed():
    session = root({"output.value": "4", "llm.model_name": "m", "trial": 1}).session
    assert (session.model, session.task_id, session.answer, session.trial) == (None,) * 4


@pytest.mark.parametrize(
    ("attributes", "task"),
    [
        ({"task_id": UUID}, UUID),
        ({"gaia.task_id": 7}, "7"),
        ({"metadata": '{"task_id": "t"}'}, "t"),
        ({"task_id": UUID, "task_key": "k"}, None),
        ({"task_id": UUID, "task_key": "k", "metadata.task_id": "t"}, "t"),
        ({"metadata": {"task_id": UUID, "langgraph_node": "agent"}}, None),
        ({"task_id": "9", "tool.name": "close_ticket"}, None),
        ({"task.id": "9"}, None),
    ],
)
def test_default_task(attributes, task):
    assert read([span(1), span(2, 1, attributes)]).session.task_id == task


def test_defaults_with_a_task():
    session = root({"task_id": "t", "output.value": "4", "trial": 0, "is_correct": False}).session
    assert (session.answer, session.trial) == ("4", 0)
    assert (session.verdict, session.verdict_basis) == (False, "attribute")


def test_an_envelope_can_name_the_task():
    assert read({"trace_id": TRACE, "task_id": "t", "spans": [span(1)]}).session.task_id == "t"


def test_the_task_nearest_the_root_wins():
    spans = [span(1, 2, {"task_id": "deep"}), span(2, 3, {"task_id": "near"}), span(3)]
    assert read(spans).session.task_id == "near"


def test_a_trace_of_several_tasks_has_none():
    result = read([span(1), span(2, 1, {"task_id": "a"}), span(3, 1, {"task_id": "b"})])
    assert result.session.task_id is None
    assert "several task_ids" in result.problems[0].message


@pytest.mark.parametrize("lookups", [{}, {"answer": Lookup("output.value")}])
def test_a_part_without_the_root_gives_no_answer(lookups):
    result = read([span(2, 1, {"task_id": "t", "output.value": "thinking"})], **lookups)
    assert (result.session.task_id, result.session.answer, result.problems) == ("t", None, [])


@pytest.mark.parametrize(
    ("output", "answer", "warnings"),
    [
        ('"Oslo"', "Oslo", 0),
        ("3.10", "3.10", 0),
        ('["a", "b"]', "a, b", 0),
        ('{"final_answer": 0}', "0", 0),
        ('{"messages": []}', None, 1),
        ('[{"role": "assistant"}]', None, 1),
    ],
)
def test_an_output_in_json(output, answer, warnings):
    result = root({"task_id": "t", "output.value": output, "output.mime_type": "application/json"})
    assert (result.session.answer, len(result.problems)) == (answer, warnings)


def test_the_output_of_an_agent_outranks_a_later_call():
    def output(kind, text):
        return {"openinference.span.kind": kind, "output.value": text}

    spans = [span(1), span(2, 1, output("AGENT", "Oslo")), span(3, 1, output("LLM", "Done"))]
    assert read(spans, answer=Lookup("output.value")).session.answer == "Oslo"


@pytest.mark.parametrize("reasoning", [None, "Capitals are cities."])
@pytest.mark.parametrize("text", ["Paris", "Close it with </reasoning>\nand go on."])
def test_the_last_reply_is_the_answer_whole_and_without_its_reasoning(text, reasoning):
    reply = said("assistant", text) | {"reasoning_content": reasoning}
    spans = [
        span(1, None, {"task_id": "t", "graph.node.id": "a"}),
        llm(2, [said("user", "Hi")], reply),
    ]
    assert read(spans).session.answer == text


def test_settings():
    child = {"metadata": '{"case": "c1"}', "task_id": "no", "result": '{"best": {"city": "Oslo"}}'}
    result = read(
        [span(1, resource={"attributes": {"team": "blue"}}), span(2, 1, child)],
        "runs/m-1/try3/t.json",
        project=Lookup("team"),
        model=Lookup(path="runs/([^/]+)/"),
        task_id=Lookup("case"),
        trial=Lookup("absent", r"try(\d+)"),
        answer=Lookup("result.best.city"),
    )
    session = result.session
    assert (session.project, session.model, session.task_id) == ("blue", "m-1", "c1")
    assert (session.trial, session.answer, result.problems) == (3, "Oslo", [])


@pytest.mark.parametrize(
    ("value", "verdict", "score"),
    [
        (True, True, None),
        ("FAIL", False, None),
        ("1", True, 1.0),
        (0, False, 0.0),
        (0.9999999999999999, True, 0.9999999999999999),
        ("C", True, None),
        ("maybe", None, None),
    ],
)
def test_verdicts(value, verdict, score):
    result = root({"grade": value}, verdict=Lookup("grade"))
    assert (result.session.verdict, result.session.score) == (verdict, score)
    assert bool(result.problems) == (verdict is None)


def test_a_partial_score_fails_with_a_warning():
    result = root({"grade": 0.5}, verdict=Lookup("grade"))
    assert (result.session.verdict, result.session.score) == (False, 0.5)
    assert ["benchmarks.pass_score" in problem.message for problem in result.problems] == [True]


def test_a_setting_that_finds_nothing_is_told_and_has_no_fallback():
    result = root({"task_id": "t"}, task_id=Lookup("typo"))
    assert result.session.task_id is None
    assert "traces.task_id" in result.problems[0].message
