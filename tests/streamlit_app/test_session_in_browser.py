"""Reading one session, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import dashboard, visit
from tests.cases.reading_cases import CRASH, HEBREW
from tests.streamlit_app.test_session_page import CODING, FAILED, id_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def address(reading):
    with dashboard(reading.root) as address:
        yield address


@pytest.fixture
def open_session(page, address, reading):
    def open_one(condition):
        visit(page, f"{address}/session?id={id_of(reading, condition)}")
        expect(page.locator(".tm-footer")).to_be_attached()

    return open_one


def test_the_verdict_is_in_view_and_leads_to_the_task_s_successes(page, open_session):
    open_session(FAILED)
    verdict = page.locator(".tm-verdict")
    expect(verdict).to_be_in_viewport(ratio=1)
    expect(verdict).to_contain_text("book had bags 0, not 3")
    verdict.get_by_role("link", name="3", exact=True).click()
    expect(page.locator("#table-fct_sessions tbody tr")).to_have_count(3)


def test_a_coding_session_shows_its_commands_and_its_patch_beside_the_tests(page, open_session):
    open_session(CODING)
    calls = page.locator("#table-fct_spans .tm-span > details > summary", has_text="bash")
    shown = [r"exit 0.*cat kiln/timer\.py", "exit 2.*pytest -x", "exit 1.*grep -n heat"]
    expect(calls).to_have_text(list(map(re.compile, shown)))
    patch, tests = page.locator("#patch"), page.locator("#failed-tests")
    expect(patch.locator(".tm-removed")).to_have_text("-old")
    expect(tests).to_contain_text("test_old_2 (had to keep passing)")
    assert patch.bounding_box()["y"] == tests.bounding_box()["y"]


def test_a_wrong_argument_is_no_full_match_and_stands_beside_the_good_call(page, open_session):
    open_session(FAILED)
    expect(page.get_by_text("Only names were matched")).to_contain_text("recall 1.000")
    step = page.locator("#table-fct_alignments tr", has_text="book")
    expect(step).to_contain_text("✓ name matched wrong argument")
    page.get_by_role("link", name="the nearest success").click()
    expect(page.get_by_text("They part at step 2")).to_be_visible()
    pair = page.locator("#table-pair-steps tr:has(del)")
    expect(pair.locator("del, ins")).to_have_text(["0", "3"])
    expect(pair).not_to_contain_text("error")


def test_a_crash_shows_its_error_and_no_empty_figures(page, open_session, address):
    open_session("task_id = 'crashed'")
    expect(page.locator(".tm-verdict").get_by_text(CRASH)).to_be_in_viewport()
    expect(page.locator(".tm-figures dt")).to_have_text(["Ending", "Error origins", "Retries"])
    visit(page, f"{address}/spans?show=all&kind=TOOL&name=bash")
    expect(page.locator("#table-spans th")).to_have_text(
        ["Span", "Run", "Agent", "Error or arguments"]
    )


def test_a_subagent_is_read_alone(page, open_session):
    open_session("run like 'claude%'")
    speakers = page.locator("#table-fct_messages .tm-speaker b")
    expect(speakers).to_have_text(
        ["user", "assistant", "subagent prompt", "assistant", "tool", "assistant"]
    )
    page.get_by_role("combobox", name="Agent").click()
    page.get_by_role("option").last.click()
    expect(page).to_have_url(re.compile("&agent="))
    expect(speakers).to_have_text(["subagent prompt", "assistant"])
    page.reload()
    expect(speakers).to_have_text(["subagent prompt", "assistant"])


def test_hebrew_runs_from_the_right(page, open_session):
    open_session("task_id = 'hebrew'")
    transcript = page.locator("#table-fct_messages")
    expect(transcript.get_by_text(HEBREW)).to_have_css("direction", "rtl")
    expect(transcript.get_by_text("Hello.")).to_have_css("direction", "ltr")


def test_a_search_hit_opens_in_view_and_marked(page, address):
    hits = ("beyond-the-cut", "deep-down", "in-the-call", "later-page", "in-a-span", "京都 🏯")
    visit(page, f"{address}/search")
    for text, width in zip(hits, [1400, 600] * 3, strict=True):
        page.set_viewport_size({"width": width, "height": 800})
        page.get_by_role("textbox", name="Search").fill(text)
        page.keyboard.press("Enter")
        page.locator("#table-fct_messages tr", has_text=text).get_by_role("link").click()
        mark = page.locator(".tm-target mark")
        expect(mark).to_have_text(text)
        expect(mark).to_be_in_viewport(ratio=1)
        page.go_back()
        expect(page.locator(".tm-footer[data-page=search]")).to_be_attached()
