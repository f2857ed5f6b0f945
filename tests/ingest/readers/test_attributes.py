"""Scalar metadata is kept as attributes. Text, secrets and what has its own column are not."""

from tests.ingest.helpers import read_file
from tests.ingest.readers.conversations.inspect_samples import HEADER, log, sample
from tests.ingest.readers.conversations.tau_samples import results, simulation
from tests.ingest.readers.traces.reading import read, span


def attributes_of(folder, content, name="run.jsonl"):
    return read_file(folder, name, content)[1][0].attributes


def test_a_row_keeps_its_short_scalars_under_their_own_spelling(tmp_path):
    kept = {"Category": "maths", "prompt_version": 3, "is_hard": True, "max_tokens": 9}
    dropped = {
        **{"task_id": "t", "model_answer": "4", "model": "m", "f1_score": 1, "tags": ["a"]},
        **{"long": "x" * 201, "lines": "a\nb", "empty": None},
        **{"system_prompt": "Hi", "userMessage": "Hi", "api_key": "k", "accessToken": "k"},
    }
    nested = {"metadata": {"language": "fr"}, "config": {"seed": 1, "password": "k"}}
    assert attributes_of(tmp_path, [kept | dropped | nested]) == {
        **{"Category": "maths", "prompt_version": "3", "is_hard": "true", "max_tokens": "9"},
        **{"language": "fr", "config.seed": "1"},
    }


def test_a_row_has_at_most_200(tmp_path):
    row = {"task_id": "t", "model_answer": "4"} | {f"k{n}": n for n in range(300)}
    assert list(attributes_of(tmp_path, [row])) == [f"k{n}" for n in range(200)]


def test_a_trace_has_those_of_its_root_and_its_resource():
    own = {"metadata": '{"tier": "gold"}', "input.value": "Hi", "gen_ai.system": "x"}
    resource = {"attributes": {"service.version": "1.2", "host.name": "mine"}}
    spans = [span(1, None, own, resource=resource), span(2, 1, {"step": 1})]
    assert read(spans).session.attributes == {"tier": "gold", "service.version": "1.2"}


def test_tau2_names_its_user_model(tmp_path):
    content = results(simulation())
    content["info"] |= {"user_info": {"llm": "u", "llm_args": {"temperature": 0, "api_key": "k"}}}
    expected = {"user_model": "u", "user_args.temperature": "0"}
    assert attributes_of(tmp_path, content, "run.json") == expected


def test_inspect_has_those_of_the_run_and_of_the_sample(tmp_path):
    run = HEADER["eval"] | {"task_args": {"shots": 5}, "metadata": {"topic": "all", "team": "a"}}
    content = log(sample(metadata={"topic": "art"}), eval=run)
    expected = {"task_args.shots": "5", "topic": "art", "team": "a"}
    assert attributes_of(tmp_path, content, "run.json") == expected
