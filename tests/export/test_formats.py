import csv
import io
import random

from tracemart.formatting.csv_and_json import write_csv


def test_any_text_stays_in_its_own_cell_of_a_csv_file():
    rng = random.Random(9)
    pieces = ["\r", "\n", "\r\n", '"', ",", "a", "\u2028", "\x0b"]
    rows = [["a" + "".join(rng.choices(pieces, k=3)) for _ in range(2)] for _ in range(500)]
    write_csv(stream := io.StringIO(newline=""), ["one", "two"], rows)
    assert stream.getvalue().startswith("one,two\n")
    assert list(csv.reader(io.StringIO(stream.getvalue(), newline="")))[1:] == rows
