import pytest

from tracemart.scoring.matcher import Matcher, SearchLimits
from tracemart.scoring.reference import Reference


@pytest.fixture(params=[True, False], ids=["as usual", "search only"])
def limits(request):
    """Small references mostly take the shortlist, which would leave the searches untested."""
    return SearchLimits(use_shortlist=request.param)


@pytest.fixture
def score(limits):
    """Score a path against a reference's list of steps, once by each route."""
    return lambda path, items: Matcher(Reference.from_list(items), limits).match(path)
