"""A home-made table that has only scores, from the first page to its worst answer, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser import dashboard, visit
from tests.workspaces import write

pytestmark = pytest.mark.slow


def table(*made_up):
    rows = [
        f"q{n},{('law', 'maths')[n % 2]},Question {n}?,Reply {n},{value}"
        for n, value in enumerate(made_up * 3)
    ]
    return "\n".join(["id,category,question,response,made_up", *rows])


@pytest.fixture(scope="module")
def address(build_once):
    files = {
        "careful.csv": table(0.1, 0.2, 0.1, 0.4),
        "careless.csv": table(0.5, 0.9, 0.7, 0.7),
        "tracemart.yml": {"scores": {"made_up": {"better": "lower"}}},
    }
    with dashboard(build_once("only-scores", lambda root: write(root, files)).root) as address:
        yield address


def choose(page, key, option):
    page.locator(f".st-key-{key} input").click()
    page.get_by_role("option", name=option).click()


def test_the_overview_ranks_and_slices_by_the_score(page, address):
    visit(page, address)
    expect(page.locator(".tm-verdict h2")).to_have_text(
        "careful is best, with a mean made_up of 0.200"
    )
    means = page.locator("#table-score_summaries tbody .tm-rate b")
    expect(means).to_have_text(["0.200", "0.700"])
    expect(page.locator("#table-answer_accuracy")).to_have_count(0)
    choose(page, "by", "category")
    expect(means).to_have_text(["0.100", "0.600", "0.300", "0.800"])
    page.locator(".tm-verdict").get_by_role("link", name="12", exact=True).click()
    worst = page.locator("#table-fct_answers tbody tr").first
    expect(worst).to_contain_text("Reply 11")
    expect(worst).to_contain_text("0.400")


@pytest.mark.parametrize("choice", ["", "?score=made_up"])
def test_compare_goes_by_the_score_and_denies_nothing(page, address, choice):
    visit(page, f"{address}/compare{choice}")
    expect(page.locator(".tm-verdict h2")).to_contain_text("careful is lower than careless")
    expect(page.locator("#table-run_comparisons")).to_contain_text("A is lower (better)")
    expect(page.locator("#table-fct_measures tbody tr").first).to_contain_text("-0.700")
    expect(page.locator(".tm-notice")).to_have_count(0)
    expect(page.get_by_test_id("stMain")).not_to_contain_text("did not compare")
