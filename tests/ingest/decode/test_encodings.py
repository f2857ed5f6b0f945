import json
import random

import pytest

from tests.ingest.helpers import read_file
from tracemart.ingest import decode_text

WESTERN = ["é", "Zürich", "€5", "–", "“q”", "ß", "a", "12", "x,y", "{}[]"]
ANY = [*WESTERN, "東京", "Москва", "😀", "❌", "├─ ", "\x1b[31m", "٣", "∑"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_and_odd_texts_come_back_as_written(encoding):
    rng = random.Random(encoding)
    for _ in range(500):
        words = " ".join(rng.choices(WESTERN if encoding == "cp1252" else ANY, k=rng.randint(1, 4)))
        text = rng.choice(
            [f"id,answer\n1,{words}\n", json.dumps([words], ensure_ascii=False), words]
        )
        assert decode_text(text.encode(encoding), []) == text


@pytest.mark.parametrize(("encoding", "city"), [("windows-1251", "Москва"), ("shift_jis", "東京")])
def test_the_setting_names_a_legacy_encoding_and_leaves_unicode_alone(tmp_path, encoding, city):
    text = f"task_id,answer\n1,{city}\n"
    for saved_as in (encoding, "utf-8", "utf-16"):
        _, [row], problems = read_file(tmp_path, "a.csv", text.encode(saved_as), encoding=encoding)
        assert (row.answer, problems) == (city, [])
    _, _, [problem, *_] = read_file(tmp_path, "a.csv", text.encode(encoding))
    assert "'encoding'" in problem.message
