"""The real command, in real Chromium."""

import re
import shutil

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser import dashboard, download, visit
from tests.streamlit_app.screens import HOSTILE, HOSTILE_MODEL, PAGES
from tests.workspaces import build, copy_tree, write

pytestmark = pytest.mark.slow


def test_the_current_folder_s_streamlit_settings_are_ignored(answers_only, tmp_path):
    write(tmp_path, {".streamlit/config.toml": "[server]\nbaseUrlPath = 'theirs'"})
    with dashboard(answers_only.root, tmp_path) as address:
        assert httpx.get(f"{address}/_stcore/health", trust_env=False).text == "ok"


@pytest.mark.release
def test_from_the_overview_to_a_failing_span_and_through_a_rebuild(page, demo, tmp_path):
    copy_tree(demo.root, tmp_path)
    shutil.copy(demo.warehouse, tmp_path)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with dashboard(tmp_path) as address:
        visit(page, address)
        run = page.locator("#table-success_rates tr", has_text="trips/kestrel-v1/trip-planner")
        run.get_by_role("link", name="5", exact=True).click()
        sessions = page.locator("#table-fct_sessions tbody tr")
        expect(sessions).to_have_count(5)
        sessions.first.get_by_role("link").first.click()
        failure = page.locator("#table-fct_spans tr", has_text="BookingError").first
        expect(failure).to_contain_text("✕ error")
        failure.locator("summary").first.click()
        expect(failure.get_by_text("booker", exact=True)).to_be_visible()
        expect(page).to_have_url(re.compile("&span="))
        expect(page.locator("#table-fct_alignments")).to_contain_text("− missing")

        page.get_by_role("link", name="Answers", exact=True).click()
        runs = page.locator("#table-answer_accuracy tbody tr")
        expect(runs).to_have_count(4)
        assert len(download(page, "fct_answers")) == 45 + 45 + 24 + 135

        write(tmp_path, {"quiz/answers/newcomer.jsonl": [{"task_id": "quiz-001", "answer": "no"}]})
        build(tmp_path)
        expect(runs).to_have_count(5)
        page.get_by_role("radio", name="Wrong").click()
        expect(runs.last).to_contain_text("newcomer")
        expect(page).to_have_url(re.compile("show=wrong"))
        page.reload()
        expect(page.get_by_role("radio", name="Wrong")).to_be_checked()
        page.go_back()
        expect(page.get_by_role("radio", name="All")).to_be_checked()
    assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []


@pytest.fixture(scope="module")
def address(demo):
    with dashboard(demo.root) as address:
        yield address


def test_from_a_rate_to_a_cause_a_session_and_a_message_and_back(page, address):
    visit(page, address)
    run = page.locator("#table-success_rates tr", has_text="help-desk/wren-mini")
    run.get_by_role("link", name="Why?").click()
    cause = page.locator("#table-cause_rates tr", has_text="wrong argument").get_by_role("link")
    failures = int(cause.first.inner_text().partition("/")[0])
    cause.first.click()
    sessions = page.locator("#table-fct_sessions tbody tr")
    expect(sessions).to_have_count(failures)
    sessions.first.get_by_role("link").first.click()
    page.locator("#table-fct_findings").get_by_role("link", name="message").first.click()
    message = page.locator("#table-fct_messages .tm-target")
    expect(message).to_be_in_viewport()
    expect(message).to_contain_text("wrong argument")
    message.get_by_role("link", name="span").click()
    expect(page.locator("#table-fct_spans .tm-target details[open]")).to_be_in_viewport()
    for shown in (message, page.locator("#table-fct_findings"), sessions.first, cause.first, run):
        page.go_back()
        expect(shown).to_be_in_viewport()
    assert page.url == f"{address}/"


def test_a_link_to_a_span_opens_it_and_the_tab_leads_back_to_the_list(page, address, demo):
    span = demo.row("from fct_spans order by position desc, session_id limit 1")
    visit(page, f"{address}/session?id={span['session_id']}&span={span['span_id']}")
    expect(page.locator(f"#span-{span['position']} details[open] dl")).to_be_in_viewport()
    page.get_by_role("link", name="Sessions", exact=True).click()
    expect(page.locator("#table-fct_sessions")).to_be_visible()


def test_the_csv_follows_a_search_that_was_not_entered(page, address):
    visit(page, f"{address}/answers?run=quiz/answers/heron")
    expect(page.locator(".tm-footer")).to_be_attached()
    page.get_by_role("textbox", name="Search").fill("quiz-001")
    assert [row["task_id"] for row in download(page, "fct_answers")] == ["quiz-001"]


def test_flipped_answers_are_plain_text_in_the_csv(page, address, demo):
    visit(page, f"{address}/compare?a=quiz/traces/kestrel-v1&b=quiz/traces/kestrel-v2&winner=a")
    rows = download(page, "flipped_tasks")
    query = "select task_id, predicted_answer from fct_answers where run = 'quiz/traces/kestrel-v1'"
    answers = dict(demo.tuples(query))
    assert [row["answer_a"] for row in rows] == [answers[row["task_id"]] for row in rows] != []


@pytest.mark.release
def test_dark_mode_lasts_through_links_and_a_reload(page, address):
    visit(page, address)
    app = page.get_by_test_id("stApp")
    page.get_by_test_id("stMainMenu").get_by_role("button").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Why?").first.click()
    expect(page.locator("#table-cause_rates")).to_be_visible()
    expect(app).to_have_css("color-scheme", "dark")
    page.reload()
    expect(page.locator("#table-cause_rates")).to_be_visible()
    expect(app).to_have_css("color-scheme", "dark")


# The ordinary words in tables that are drawn on more than one line.
BROKEN_WORDS = r"""() => {
    const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode;
        if (!text.parentElement.closest(".tm-table")) continue;
        for (const word of text.data.matchAll(/(?<!\S)[A-Za-z]{2,14}(?!\S)/g)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const tops = new Set([...range.getClientRects()].map((box) => box.top));
            if (tops.size > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


@pytest.mark.release
def test_nothing_leaves_or_breaks_in_a_narrow_window(page, address):
    visit(page, address)
    for tab, name in enumerate(PAGES):
        page.locator(".tm-nav a").nth(tab).click()
        expect(page.locator(f".tm-footer[data-page={name}]")).to_be_attached()
        tables = "[...document.querySelectorAll('.tm-table')]"
        for width in range(1000, 700, -40):
            page.set_viewport_size({"width": width, "height": 900})
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            page.wait_for_function(f"{tables}.every(t => t.scrollWidth <= t.clientWidth + 1)")
            assert page.evaluate(BROKEN_WORDS) == [], (name, width)


def test_hostile_text_is_shown_and_not_obeyed(page, hostile):
    session = hostile.value(
        "select min(session_id) from fct_spans where contains(error_message, '<script>')"
    )
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with dashboard(hostile.root) as address:
        for path in [
            "",
            "answers",
            "compare",
            "reliability",
            "trajectories",
            "session",
            f"session?id={session}",
        ]:
            visit(page, f"{address}/{path}")
            expect(page.locator(".tm-footer")).to_be_visible()
            main = page.get_by_test_id("stMain")
            expect(main).to_contain_text(HOSTILE_MODEL if path in ("", "session") else HOSTILE)
            if path == "trajectories":
                graph = page.locator(".stGraphVizChart svg")
                expect(graph).to_contain_text("<script>window.ran=1")
                expect(graph).to_contain_text("&lt;")
            if path == "answers":
                expect(page.locator(".stVegaLiteChart")).to_contain_text("![m](m.png)")
                answers = {row["predicted_answer"] for row in download(page, "fct_answers")}
                assert answers == {"yes", "'=1+1", HOSTILE}
            assert main.locator("img, script, .katex").count() == 0
            assert page.evaluate("window.ran") is None
    assert not [url for url in requests if url.endswith(("/x", "x.png", "m.png"))]
