import copy
import json
import random
from dataclasses import replace

import pytest

from tests.ingest.readers.traces import writers
from tests.ingest.readers.traces.reading import format_of, read, source_of
from tracemart.ingest.readers.plugins import mistakes_in

JUNK = [None, True, -1, 1e300, 10**40, "", "x", "{", "9" * 5000, [], [[]], [1, "a"], {}, {"a": {}}]


@pytest.mark.parametrize("path", writers.WRITERS)
def test_a_shuffled_trace_with_repeats_reads_the_same_in_every_format(path):
    format, write = writers.WRITERS[path]
    for seed in range(25):
        rng = random.Random(seed)
        trace_id, spans = writers.random_trace(rng)
        written = [*spans, rng.choice(spans)]
        rng.shuffle(written)

        result = read(write(trace_id, written), path)

        assert (result.format, result.problems) == (format, [])
        assert (result.session.key, result.session.session) == (f"trace:{trace_id}", trace_id)
        assert [replace(span, line=None) for span in result.spans] == spans


def slots_of(document):
    pending = [document]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])


def read_damaged(document, rng):
    for holder, key in rng.sample(list(slots_of(document)), 3):
        holder[key] = copy.deepcopy(rng.choice(JUNK))
    source = source_of(json.dumps(document))
    format = format_of(source)
    assert list(mistakes_in(list(format.read(source)) if format else [])) == []


@pytest.mark.parametrize(
    "write",
    [
        *(writers.tempo, writers.jaeger, writers.sdk_integers, writers.tree),
        *(writers.dataframe, writers.dataframe_columns, writers.observations),
    ],
)
def test_junk_in_any_field_gives_no_crash_and_no_wrong_type(write):
    for seed in range(200):
        rng = random.Random(seed)
        read_damaged(write(*writers.random_trace(rng)), rng)
