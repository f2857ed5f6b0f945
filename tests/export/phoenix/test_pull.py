"""A pull from a real Phoenix."""

from tests.export.phoenix import phoenix_samples as samples
from tests.export.phoenix.phoenix_checks import (
    pull,
)
from tests.workspaces import tracemart


def test_spans_that_phoenix_has_since_deleted_are_kept(server, tmp_path):
    server.store("aging", samples.app_trace("e5" * 16) + samples.app_trace("f6" * 16))
    pull(server, "aging", tmp_path)
    server.http.delete(f"/v1/traces/{'e5' * 16}").raise_for_status()
    assert "Kept 2 spans" in pull(server, "aging", tmp_path)
    assert len((tmp_path / "phoenix/aging/spans.jsonl").read_text().splitlines()) == 4


def test_an_unknown_project_is_refused_with_the_nearest(server, tmp_path):
    options = ["--project", "my-ap", "--endpoint", server.endpoint]
    done = tracemart("phoenix", "pull", tmp_path, *options)
    assert done.returncode == 2
    assert "no project 'my-ap'. The nearest are: my-app" in done.stderr
    assert not list(tmp_path.iterdir())
