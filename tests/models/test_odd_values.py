"""No one value fails a build: each place in a sound file of each format gets each odd value."""

import copy
import json
import math

import duckdb
import pytest

from tests.cases.counting_cases import span, trace, used
from tests.cases.worked_cases import session
from tests.comparing import mart_names
from tests.ingest.readers.conversations.conversation_samples import USER, call, reply, say
from tests.ingest.readers.conversations.inspect_samples import log, model, sample, tool
from tests.ingest.readers.conversations.tau_samples import results, simulation, trial
from tests.workspaces import write

ODD = [1.7e308, -1.7e308, 2**63 - 1, 10**400, -1, 1e-320, math.nan, math.inf]
ODD += [True, None, "9999-12-30T23:59:59-23:00", "\0\ud800", [[]], {"a": {}}]
# Stands for a text that is unique to each file.
ID = "<id>"
START, END = "2025-06-01T00:00:00Z", "2025-06-01T00:00:09Z"
USAGE = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11, "cost": 0.1}
USAGE["prompt_tokens_details"] = {"cached_tokens": 4}


def _spans():
    labels = {
        "task_id": "t",
        "trial": 1,
        "is_correct": 1,
        "gen_ai.aggregated_usage.input_tokens": 9,
    }
    judged = {"name": "gen_ai.evaluation.result"}
    judged["attributes"] = {"gen_ai.evaluation.name": "fit", "gen_ai.evaluation.score.value": 1}
    asked = span(2, 1, "LLM", 1, 2, retry_count=1, **used(9, 2, "gpt-4o", cache_read=4))
    root = span(1, None, "AGENT", **labels, **used(9, 2, cost=0.1)) | {"events": [judged]}
    return trace(ID, root, asked | {"duration_ms": 5})


def _otlp():
    pairs = [{"key": "gen_ai.usage.input_tokens", "value": {"intValue": 9}}]
    times = {"startTimeUnixNano": 17 * 10**17, "endTimeUnixNano": 17 * 10**17 + 9}
    one = {"traceId": ID, "spanId": "s", "status": {"code": 2}, "attributes": pairs} | times
    return {"resourceSpans": [{"scopeSpans": [{"spans": [one]}]}]}


def _langfuse():
    observation = {"id": "o", "type": "GENERATION", "startTime": START, "endTime": END}
    observation |= {"usageDetails": {"input": 9, "input_cached_tokens": 2}, "model": "priced"}
    scores = [{"name": "fit", "value": 1, "dataType": "NUMERIC", "timestamp": END}]
    header = {"id": ID, "timestamp": START, "htmlPath": "/", "totalCost": 0.1, "scores": scores}
    return header | {"observations": [observation | {"costDetails": {"total": 0.1}}]}


def _inspect():
    score = {"name": "match", "metrics": {"accuracy": {"value": 1}}}
    stats = {"model_usage": {"p/m": {"total_tokens": 10, "total_cost": 0.1}}}
    one = sample(value=1, events=[model(1, calls=["f"]), tool("f", 2)], total_time=3, target="4")
    return log(one, results={"total_samples": 1, "scores": [score]}, stats=stats)


def _tau2():
    messages = [say(usage=USAGE, cost=0.1, timestamp=START)]
    one = simulation(actions=(), messages=messages, agent_cost=0.1, start_time=START, end_time=END)
    content = results(one, tasks=[{"id": "a"}])
    content["info"]["num_trials"] = 1
    return content


def _answers():
    row = {"task_id": ID, "prediction": 1, "ground_truth": 1, "trial": 1, "level": 1}
    row |= {"started_at": START, "is_correct": 1, "scores": {"fit": 1}}
    return {"accuracy": 1, "correct": 1, "total": 1, "answers": [row]}


def _chat():
    messages = [USER, call(("a", "f")), reply("a", {"exit_code": 1}), say(usage=USAGE)]
    record = {"task_id": "t", "trial": 1, "reward": 1, "started_at": START, "usage": USAGE}
    return record | {"total_cost": 0.1, "messages": messages}


SOUND = {
    "spans": _spans(),
    "otlp": _otlp(),
    "jaeger": {
        "traceID": ID,
        "spans": [{"traceID": ID, "spanID": "s", "operationName": "f", "startTime": 17 * 10**14}],
    },
    "langfuse": _langfuse(),
    "scores": [{"id": ID, "traceId": "sound", "name": "fit", "dataType": "NUMERIC", "value": 1}],
    "inspect": _inspect(),
    "tau": [trial(traj=[USER, say()])],
    "tau2": _tau2(),
    "answers": _answers(),
    "chat": _chat(),
}
SOUND["jaeger"]["spans"][0]["duration"] = 9


def places(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        yield (*path, key), member
        if isinstance(member, dict | list):
            yield from places(member, (*path, key))


def spoiled(sound):
    """Numbers and times get every odd value. Other places get them in turn."""
    for number, (path, member) in enumerate(places(sound)):
        is_measured = isinstance(member, int | float) or str(member).startswith("2025-")
        for odd in ODD if is_measured else ODD[number % 5 :: 5]:
            holder = document = copy.deepcopy(sound)
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = odd
            yield json.dumps(document)


@pytest.fixture(scope="module")
def odd(build_once):
    files = {
        f"{format}/{number}.json": text.replace(ID, f"{format}-{number}")
        for format, sound in SOUND.items()
        for number, text in enumerate(spoiled(sound))
    }
    # Two huge values in one run, or in one file, overflow sums that one would not.
    for format in ("inspect", "tau2", "chat"):
        for number, text in enumerate(spoiled(SOUND[format])):
            if "e+308" in text or str(2**63 - 1) in text:
                files[f"twice/{format}-{number}.json"] = f"{text}\n{text}"
    for number, digits in enumerate(("9" * 18, "9" * 400, "-1")):
        tree = f"[LLM] m ({digits}→{digits}, total: {digits}) [RETRY{digits}] [{digits}s]\n"
        files |= session(f"M/P/test_results/{number}", tree * 2)
    files["sound.jsonl"] = trace("sound", span(1, None, "AGENT"))
    files["tracemart.yml"] = """
        list_prices: true
        prices: {p*: {input: 1, output: 1}}
        comparisons: {all_pairs_up_to: 2}
    """
    return build_once("odd-values", lambda root: write(root, files))


def test_every_format_was_read_and_no_reader_was_surprised(odd):
    query = "select distinct split_part(path, '/', 1) from input_files where format is not null"
    assert {folder for (folder,) in odd.tuples(query)} >= SOUND.keys()
    query = "select path, message from ingest_problems where message like '%unexpectedly%'"
    assert odd.tuples(query) == []


def test_each_problem_names_its_file(odd):
    query = "select path from ingest_problems except select path from input_files"
    assert set(odd.tuples(query)) <= {("tracemart.yml",)}


def test_no_mart_holds_a_number_that_is_none_or_a_negative_amount(odd):
    query = """
        select table_name, column_name from duckdb_columns()
        where data_type in ('DOUBLE', 'BIGINT') and list_contains(?, table_name)
    """
    faults = []
    with duckdb.connect(odd.warehouse, read_only=True) as connection:
        for mart, column in connection.execute(query, [mart_names(odd)]).fetchall():
            is_amount = column.endswith(("tokens", "_usd", "_ms"))
            condition = f'not isfinite("{column}") or ({is_amount} and "{column}" < 0)'
            if connection.execute(f"from {mart} where {condition} limit 1").fetchall():
                faults.append(f"{mart}.{column}")
    assert faults == []
