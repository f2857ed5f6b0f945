import pytest

from tracemart.scoring.matcher import Matcher


@pytest.fixture
def search_only(monkeypatch):
    """Small references mostly take the shortlist, which would leave the searches untested."""
    monkeypatch.setattr(Matcher, "_from_shortlist", lambda self, fits: None)


@pytest.fixture(params=["as usual", "search only"])
def both_routes(request):
    if request.param == "search only":
        request.getfixturevalue("search_only")
