import io
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from tests.ingest.helpers import read_file

DAY = datetime(2020, 3, 4)
ANSWERS = [["task_id", "model_answer"], ["a", "x"], ["b", "y"]]


def workbook(sheets, formats=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for address, number_format in (formats or {}).items():
        sheet[address].number_format = number_format
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("column", ["model_answer", "Final answer"])
@pytest.mark.parametrize(
    ("value", "number_format", "text", "warns"),
    [
        (DAY, "yyyy-mm-dd", "2020-03-04", False),
        (DAY, r"yyyy\-mm\-dd;@", "2020-03-04", False),
        (DAY.replace(hour=9), "yyyy-mm-dd hh:mm:ss", "2020-03-04 09:00:00", False),
        (DAY.replace(hour=9), "yyyy-mm-dd", "2020-03-04 09:00:00", True),
        (DAY, "d-mmm", "2020-03-04", True),
        (DAY, "mm-dd-yy", "2020-03-04", True),
        (time(6, 41), "h:mm", "6:41", False),
        (time(6, 41, 5), "hh:mm:ss", "06:41:05", False),
        (time(18, 41), "h:mm AM/PM", "18:41:00", True),
        (timedelta(hours=25, minutes=30), "[h]:mm:ss", "25:30:00", True),
        (0.25, "0%", "25%", False),
        (0.07, "0%", "7%", False),
        (1, "0%", "100%", False),
        (-0.125, "0.0%", "-12.5%", False),
        (0.125, "0.00%", "12.50%", True),
        (0.256, "0%", "25.6%", True),
        (3.1, "0.00", "3.10", False),
        (3.14159, "0.00", "3.14159", True),
        (7, "000", "007", False),
        (1000, "#,##0", "1000", False),
        (5, '"$"#,##0', "5", False),
        (0.75, "# ?/?", "0.75", True),
        (1000, "0.00E+00", "1000", True),
        (0.25, "General", "0.25", False),
        ("25%", "0%", "25%", False),
        ("#NAME?", "General", "#NAME?", True),
        ("=1+1", "General", "=1+1", True),
        (None, "0%", None, False),
    ],
)
def test_a_cell_is_what_it_shows_or_is_named(tmp_path, column, value, number_format, text, warns):
    content = workbook({"S": [["task_id", column], ["a", value]]}, {"B2": number_format})
    _, [row], problems = read_file(tmp_path, "a.xlsx", content)
    assert row.answer == text
    said = [(p.severity, p.line, "B2" in p.message and "Text" in p.message) for p in problems]
    assert said == ([("warning", 2, True)] if warns else [])


def test_ids_are_as_shown_and_other_columns_keep_their_values(tmp_path):
    started = datetime(2026, 1, 31, 9, 30)
    rows = [["task_id", "answer", "started_at", "checked"], [7, "x", started, DAY]]
    content = workbook({"S": rows}, {"A2": "000", "C2": "d-mmm", "D2": "d-mmm"})
    _, [row], problems = read_file(tmp_path, "a.xlsx", content)
    assert (row.task_id, row.started_at, problems) == ("007", started, [])


@pytest.mark.parametrize(
    ("first", "severities"),
    [
        ([], []),
        ([["Results of March"], ["See the next sheet"]], ["info"]),
        ([["run id", "model id", "accuracy"], ["x", "m", 0.5]], ["info"]),
        ([["run id", "correct answer"], ["x", 12]], ["warning"]),
        (ANSWERS[:1], ["info"]),
    ],
)
def test_data_on_a_later_sheet_is_found(tmp_path, first, severities):
    _, rows, problems = read_file(tmp_path, "a.xlsx", workbook({"Cover": first, "Data": ANSWERS}))
    assert [(row.task_id, row.answer) for row in rows] == [("a", "x"), ("b", "y")]
    assert [problem.severity for problem in problems] == severities


def test_a_second_sheet_of_data_is_named(tmp_path):
    content = workbook({"March": ANSWERS, "April": [ANSWERS[0], ["c", "z"]]})
    _, rows, [problem] = read_file(tmp_path, "a.xlsx", content)
    assert (len(rows), problem.severity, "not 'April'" in problem.message) == (2, "warning", True)
