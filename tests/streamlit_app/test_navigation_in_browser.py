"""Moving around the dashboard in real Chromium: Back, rebuilds, pickers, and telling runs apart."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from tests.browser import dashboard, visit
from tests.colours import distance
from tests.workspaces import build, write

pytestmark = pytest.mark.slow

LONG = "organisation__a-very-long-name__{}__scaffold-react__temperature-0.7__seed-{}"
NAMES = [
    LONG.format("walrus", 1),
    LONG.format("narwhal", 2),
    "東京モデル",
    "نموذج (2)",
    *(f"model-{number:02}" for number in range(20)),
]
SCROLLED = "document.querySelector('[data-testid=stMain]').scrollTop"


def answers(tasks, right):
    return [
        {"task_id": str(n), "question": "ما هذا؟ (1)", "answer": "yes" if n < right else "no"}
        | {"truth": "yes"}
        for n in range(tasks)
    ]


@pytest.fixture(scope="module")
def many(build_once):
    """24 runs on 30 tasks. The further down the list a run is, the fewer it has right."""
    files = {f"{name}.jsonl": answers(30, 28 - n) for n, name in enumerate(NAMES)}
    with dashboard(build_once("long-ranking", lambda root: write(root, files)).root) as address:
        yield address


def drawn(page, name):
    """Wait until the page is drawn whole, and for any late message to have had its effect."""
    expect(page.locator(f".tm-footer[data-page={name}]")).to_be_attached()
    page.wait_for_timeout(600)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def click_and_go_back(locator, delay):
    locator.evaluate(f"(e) => {{ e.click(); setTimeout(() => history.back(), {delay}) }}")


def test_a_quick_back_leaves_the_address_the_page_and_the_history_in_step(page, many):
    visit(page, f"{many}/tasks?show=mixed")
    drawn(page, "tasks")
    steps = page.evaluate("history.length")
    for delay in (0, 15, 60):
        click_and_go_back(page.get_by_role("link", name="Compare", exact=True), delay)
        page.wait_for_timeout(delay + 300)
        drawn(page, "tasks")
        assert (page.url, page.evaluate("history.length")) == (
            f"{many}/tasks?show=mixed",
            steps + 1,
        )
    page.go_forward()
    drawn(page, "compare")


def test_a_choice_that_back_overtakes_is_dropped(page, many):
    visit(page, many)
    page.get_by_role("link", name="Tasks", exact=True).click()
    drawn(page, "tasks")
    click_and_go_back(page.get_by_role("radio", name="Flaky"), 0)
    drawn(page, "overview")
    assert page.url == f"{many}/"


def test_back_and_forward_return_to_where_each_page_was_left(page, many):
    def scroll_to(top):
        page.mouse.move(700, 400)
        page.mouse.wheel(0, top - page.evaluate(SCROLLED))
        page.wait_for_function(f"{SCROLLED} === {top}")

    page.set_viewport_size({"width": 1400, "height": 500})
    visit(page, f"{many}/answers")
    drawn(page, "answers")
    scroll_to(350)
    page.get_by_role("link", name="Tasks", exact=True).dispatch_event("click")
    drawn(page, "tasks")
    assert page.evaluate(SCROLLED) == 0
    scroll_to(200)
    page.get_by_role("radio", name="Sometimes solved").dispatch_event("click")
    expect(page).to_have_url(re.compile("show=mixed"))
    drawn(page, "tasks")
    scroll_to(600)
    for move, name, top in [
        (page.go_back, "tasks", 200),
        (page.go_back, "answers", 350),
        (page.go_forward, "tasks", 200),
        (page.go_forward, "tasks", 600),
    ]:
        move()
        drawn(page, name)
        page.wait_for_function(f"{SCROLLED} === {top}", timeout=10_000)


def test_a_rebuild_that_adds_a_larger_project_keeps_the_open_selection(page, tmp_path):
    def project(name, tasks):
        truth = [
            {"task_id": f"{name}{n}", "Question": f"{name} {n}?", "Final answer": "yes"}
            for n in range(tasks)
        ]
        given = [{"task_id": task["task_id"], "model_answer": "yes"} for task in truth]
        runs = {f"{name}/{name}-{run}.jsonl": given[run:] for run in (0, 1)}
        build(write(tmp_path, {f"{name}/metadata.jsonl": truth, **runs}))

    project("small", 3)
    with dashboard(tmp_path) as address:
        others = [page.context.browser.new_page() for _ in range(2)]
        tabs = dict(zip(("answers", "tasks", "compare"), [page, *others], strict=True))
        for name, tab in tabs.items():
            visit(tab, f"{address}/{name}")
            drawn(tab, name)
        before = page.locator(".tm-footer").inner_text()
        dot = page.locator(".tm-model > i").first
        colour = dot.get_attribute("style")
        page.wait_for_timeout(1000)  # The footer's time has whole seconds.
        project("large", 9)
        for tab in tabs.values():
            expect(tab.locator(".tm-footer")).not_to_have_text(before)
            tables = " ".join(tab.locator(".tm-table").all_inner_texts())
            assert ("small-1" in tables, "large" in tables) == (True, False)
        assert dot.get_attribute("style") == colour


@pytest.mark.parametrize(
    ("path", "key"), [("", "run"), ("tasks", "run"), ("compare", "a"), ("compare", "b")]
)
def test_a_picker_finds_a_run_by_the_hidden_middle_of_its_name(page, many, path, key):
    visit(page, f"{many}/{path}?a=model-00" if key == "b" else f"{many}/{path}")
    box = page.locator(f".st-key-{key} input")
    box.click()
    box.fill("narwhal")
    page.get_by_role("option", name="narwhal").click()
    expect(page).to_have_url(re.compile(f"{key}={NAMES[1]}"))


def test_text_keeps_its_own_direction_and_headings_are_not_upside_down(page, many):
    visit(page, f"{many}/tasks")
    heading = page.locator("th.tm-upright span", has_text="東京モデル")
    expect(heading).to_have_css("writing-mode", "vertical-rl")
    expect(heading).to_have_css("rotate", "none")
    for text in ("ما هذا؟ (1)", "نموذج (2)"):
        expect(page.get_by_text(text).first).to_have_css("direction", "rtl")
    visit(page, many)
    expect(page.get_by_text("نموذج (2)", exact=True).first).to_have_css("direction", "rtl")


def test_neighbours_in_a_long_ranking_differ_in_colour(page, many):
    visit(page, many)
    dots = page.locator("#table-answer_accuracy .tm-model > i")
    expect(dots).to_have_count(15)
    styles = dots.evaluate_all("(dots) => dots.map((dot) => dot.getAttribute('style'))")
    colours = [re.search(r"#\w{6}", style)[0] for style in styles]
    assert min(itertools.starmap(distance, itertools.pairwise(colours))) > 30
