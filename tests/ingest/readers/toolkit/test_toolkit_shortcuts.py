"""Each shortcut of the toolkit gives what the plain way gives."""

import math
from datetime import UTC, datetime, timedelta, timezone
from itertools import product
from random import Random

import pytest

from tracemart.ingest.decode.values import as_time
from tracemart.ingest.readers.toolkit import fields, ids
from tracemart.ingest.readers.toolkit.errors import failure_in
from tracemart.ingest.readers.toolkit.messages import parse_message
from tracemart.ingest.readers.toolkit.usage_objects import usage_in_object

KEYS = (*"abcdefghijkl", "A", "_a", "a.b", "metadata", 1)
VALUES = (*["x", 7, True] * 9, "", None, 0, math.nan, "[REDACTED]", '{"b": 1}', {"b": 2}, [1])


def test_fields_and_flattening_of_any_object(monkeypatch):
    rng = Random(0)
    objects = [
        {key: rng.choice(VALUES) for key in rng.sample(KEYS, rng.randint(0, 11))}
        for _ in range(2000)
    ]
    quick = [(fields.fields_of(one), fields.flatten(one)) for one in objects]
    monkeypatch.setattr(fields, "_distinct_names", lambda *_: None)
    monkeypatch.setattr(fields, "_is_flat", lambda _: False)
    for one, expected in zip(objects, quick, strict=True):
        assert repr((fields.fields_of(one), fields.flatten(one))) == repr(expected)


@pytest.mark.parametrize(("normalise", "digits"), [(ids.span_id_of, 16), (ids.trace_id_of, 32)])
def test_an_id_in_normal_spelling_is_read_like_a_padded_one(normalise, digits):
    rng = Random(0)
    for _ in range(500):
        text = "".join(rng.choices(rng.choice(["0123456789", "19af", "1aF", "1ax"]), k=digits))
        assert normalise(text) == normalise(f" {text} ")


def test_a_time_with_any_offset_is_in_utc():
    rng = Random(0)
    for _ in range(500):
        zone = timezone(timedelta(minutes=rng.randint(-1400, 1400)))
        time = datetime(2025, 1, 1, tzinfo=zone) + timedelta(microseconds=rng.randrange(10**14))
        assert as_time(time.isoformat()) == time.astimezone(UTC).replace(tzinfo=None)


def test_plain_counts_are_read_like_counts_as_text():
    for counts in product([None, 0, 2, 5, 9, -1, 10**12], repeat=3):
        given = dict(zip(("input", "output", "total"), counts, strict=True))
        plain = {key: count for key, count in given.items() if count is not None}
        found = usage_in_object(plain, lambda _: None)
        assert found == usage_in_object({k: str(n) for k, n in plain.items()}, lambda _: None)
        if plain and all(0 <= count < 10 for count in plain.values()):
            sides = [plain[key] for key in ("input", "output") if key in plain]
            assert found.total == (plain.get("total") or (sum(sides) if sides else 0))


@pytest.mark.parametrize(
    "result",
    [
        *({key: 1} for key in ("exit_code", "exitCode", "returncode", "return_code")),
        *({"metadata": {"exit_code": 1}}, {"metadata.exit_code": 1}, {"status": "error"}),
        *({key: True} for key in ("isError", "is_error", "error")),
        *({key: False} for key in ("success", "ok")),
    ],
    ids=str,
)
def test_each_sign_of_a_failure_counts_alone(result):
    assert failure_in({}, result, "{}")


def test_a_result_has_the_same_text_if_failures_are_not_looked_for():
    for content in ("", "Error: late", {"error": "late"}):
        entry = {"role": "tool", "content": content, "error": "timed out"}
        [quick], [full] = (parse_message(entry, finds_failures=f).results for f in (False, True))
        assert quick.text == full.text
