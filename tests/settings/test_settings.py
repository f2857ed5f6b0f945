import pytest

from tests.workspaces import write
from tracemart import TracemartError
from tracemart.settings import Settings, load_settings


def load(folder, text):
    return load_settings(write(folder, {"tracemart.yml": text}))


def test_no_file_and_an_empty_file_give_the_defaults(tmp_path):
    assert load_settings(tmp_path) == load(tmp_path, "# nothing\nanswers:\n") == Settings()


def test_values_are_read_as_people_write_them(tmp_path):
    text = "truth: gold.csv\nprojects:\n  007: {success: {folder: 2024}}\nexclude: [NO]"
    settings = load(tmp_path, text.encode("utf-16"))
    assert (settings.truth, settings.exclude) == (("gold.csv",), ("NO",))
    assert settings.success_rule("007").folder == "2024"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("truth: a\nanswrs: {}", ":2: Unknown key 'answrs'. Did you mean 'answers'?"),
        (
            "projects:\n  P:\n    success:\n      min_file: 1",
            ":4: Unknown key 'min_file'. Did you mean 'min_files'?",
        ),
        (
            "runs:\n- match: a\n- match: b\n  modle: c",
            ":4: Unknown key 'modle'. Did you mean 'model'?",
        ),
        (
            "answers:\n  counted_attempt: best",
            ":2: 'answers.counted_attempt' should be 'last' or 'first'",
        ),
        ("success:\n  min_files: 0", ":2: 'min_files' should be at least 1"),
        ("projects:\n  P:\n    success: {min_files: 0}", ":3: 'min_files' should be at least 1"),
        ("loops:\n  streak: 1", ":2: 'loops.streak' should be at least 2, not 1."),
        ("checks:\n- min_coverage: 95", ":2: 'checks.min_coverage' should be at most 1, not 95."),
        (
            "prices:\n  m: {input: nan, output: 1}",
            ":2: 'prices.m.input' should be at least 0, not nan.",
        ),
        (
            "checks:\n- no_regression_against: a\n  max_drop: 5",
            ":3: 'max_drop' should be from 0 to 1",
        ),
        ("prices:\n  m: {input: 1}", ":2: 'prices.m.output' is required"),
        ("markers:\n  retry: ['(']", ":2: Not a valid regular expression"),
        ("traces:\n  model:\n    path: '('", ":3: Not a valid regular expression"),
        ("name_rules:\n- {pattern: a, replace: '\\2'}", ":2: Not a valid regular expression"),
        ("checks:\n- {metric: a.b}", ":2: A check on a metric needs 'min' or 'max'"),
        ("checks:\n- {min: 1}", ":2: A check needs exactly one of"),
        ("truth: a\nencoding: russian", ":2: 'encoding' should name an encoding"),
        ("truth: a\ntruth: b", ":2: The key 'truth' stands twice"),
        ("a: [1\nb: 2", ":2: Not valid YAML"),
        ("- a", ":1: The file should be a mapping"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, text, message):
    with pytest.raises(TracemartError) as raised:
        load(tmp_path, text)
    assert f"tracemart.yml{message}" in str(raised.value)
