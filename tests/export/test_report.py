import re
import subprocess
import zlib

import pytest

from tests.cases.scale_cases import RIGHT_TO_LEFT
from tests.cases.score_cases import ODD_NAME, chat
from tests.cli.invoking import run
from tests.export.reading import Page, rendered, report
from tests.tools import require
from tests.workspaces import write

TEXT_TAGS = {"h1", "h2", "h3", "h4", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}


def compile_latex(file):
    command = [require("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", file.name]
    done = subprocess.run(command, cwd=file.parent, capture_output=True, text=True, errors="ignore")
    assert (done.returncode, "Overfull" in done.stdout) == (0, False), done.stdout[-2000:]


@pytest.fixture(scope="module")
def many_runs(build_once):
    files = {
        f"project{n % 9}/{'long-' * 20}{n}.jsonl": [
            chat(f"t{task}", 100 + n, success=task * n % 3 > 0, model=f"{'m' * 40}{n}", score=task)
            | {"kind": f"k{task % 2}"}
            for task in range(6)
        ]
        for n in range(90)
    }
    return build_once("many-runs", lambda root: write(root, files))


def test_the_html_stands_alone_and_has_every_section(demo, tmp_path):
    page = Page(report(demo, tmp_path / "report.html"))
    assert ("script" in page.tags, "svg" in page.tags) == (False, True)
    assert [link for link in page.links if not link.startswith("#")] == []
    sections = ["Checks: 2 of 2", "Against quiz/traces/kestrel-v1", "Slices", "Why runs failed"]
    sections += ["Coverage", "Problems with the inputs", "What it was built from"]
    assert [section for section in sections if section not in page.text] == []
    ranked = ["2", "quiz/answers/heron", "42.2%", "29.0–56.7%", "19/45", "53.3%"]
    assert ranked in [row[:6] for row in page.rows]
    assert "Against quiz/answers/heron" in report(demo, tmp_path / "b.html", "--baseline", "heron")


def test_users_text_stays_text_in_html_and_markdown(scores, tmp_path):
    html = Page(report(scores, tmp_path / "report.html", "--transcripts"))
    markdown = rendered(report(scores, tmp_path / "report.md", "--transcripts"))
    assert "script" not in html.tags
    assert markdown.tags <= TEXT_TAGS | {"strong", "pre", "code"}
    for page in (html, markdown):
        assert ODD_NAME in [row[0] for row in page.rows]
        assert "<script>secret words ```" in page.text
        assert "\x1b" not in page.text


@pytest.mark.parametrize("name", ["report.html", "report.md", "report.tex"])
def test_transcripts_go_in_only_on_request(scores, tmp_path, name):
    assert "secret words" not in report(scores, tmp_path / name)


def test_the_latex_has_models_by_projects(demo, tmp_path):
    text = report(demo, tmp_path / "report.tex")
    assert "\\toprule\nModel & SWE-bench & help-desk & quiz & trip-planner \\\\" in text
    assert "kestrel-v1 &  &  & 40.0\\% (27.0--54.5\\%) & 68.8\\% (44.4--85.8\\%) \\\\" in text


@pytest.mark.slow
@pytest.mark.parametrize("warehouse", ["demo", "scores", "many_runs"])
def test_the_latex_compiles(request, tmp_path, warehouse):
    report(request.getfixturevalue(warehouse), tmp_path / "report.tex")
    compile_latex(tmp_path / "report.tex")


def test_many_runs_fit_a_pull_request_and_a_screen(many_runs, tmp_path):
    text = report(many_runs, tmp_path / "report.md")
    assert (len(text) <= 65_536, "was shortened" in text) == (True, True)
    assert len(many_runs.output.splitlines()) < 50


def test_a_query_as_markdown_and_latex(demo, tmp_path):
    query = f"select '{ODD_NAME}' as \"a|b\", 1.5 as n union all select '[x]', null order by n"
    table = rendered(run("sql", query, demo.root, "--format", "markdown"))
    assert table.rows == [["a|b", "n"], [ODD_NAME, "1.5"], ["[x]", "NULL"]]
    latex = run("sql", query, demo.root, "--format", "latex")
    assert latex.startswith("\\begin{tabular}{lr}\n\\toprule\na\\textbar{}b & n \\\\")
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}\tiny "
    compile_latex(write(tmp_path, {"a.tex": start + latex + r"\end{document}"}) / "a.tex")


def test_an_unknown_suffix_is_refused(demo, tmp_path):
    assert ".html, .md or .tex" in run("report", demo.root, "--out", tmp_path / "a.pdf", code=2)


@pytest.mark.slow
@pytest.mark.parametrize("width", [600, 800, 1400])
def test_the_bars_stay_in_sight(demo, many_runs, page, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 900})
    for number, built in enumerate((demo, many_runs)):
        report(built, file := tmp_path / f"{number}.html")
        page.goto(file.as_uri())
        boxes = page.locator(".bar").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
        assert len(boxes) == built.value("select count(*) from run_rankings where basis != 'score'")
        assert [box for box in boxes if box["width"] < 80 or box["right"] > width - 16] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.slow
def test_in_print_a_table_repeats_its_head_on_each_sheet(answers_only, page, tmp_path):
    report(answers_only, file := tmp_path / "a.html")
    page.goto(file.as_uri())
    # Each row of the ranking takes a sheet. In a PDF, a colour is easier to find than a word.
    style = ".scale { background: #f00 } .bar { background: #0f0; margin-bottom: 15cm }"
    page.add_style_tag(content=style)
    streams = re.findall(rb"(?s)/FlateDecode[^>]*>> stream\n(.*?)\nendstream", page.pdf())
    sheets = [sheet for sheet in map(zlib.decompress, streams) if b"0 1 0 rg" in sheet]
    runs = answers_only.value("select count(*) from run_rankings")
    assert (runs > 1, [b"1 0 0 rg" in sheet for sheet in sheets]) == (True, [True] * runs)


@pytest.mark.slow
def test_a_name_that_runs_right_to_left_is_shown_so(scales, page, tmp_path):
    report(scales, file := tmp_path / "a.html")
    page.goto(file.as_uri())
    direction = "element => getComputedStyle(element).direction"
    for place in ("td", "h2", "nav"):
        name = page.locator(place).get_by_text(re.compile(f"^{RIGHT_TO_LEFT}")).first
        assert name.evaluate(direction) == "rtl"
    assert page.get_by_text("lies/low", exact=True).first.evaluate(direction) == "ltr"
