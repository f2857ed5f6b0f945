"""What the tests against a real Phoenix share: commands, and scores in one comparable form."""

import duckdb

from tests.workspaces import Built, tracemart

SCORES = ("exact_match", "similarity_score", "contains_answer", "gaia_correct")
DATASET = "metadata (tracemart)"


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pull(server, project, folder, *options):
    arguments = ["--project", project, "--endpoint", server.endpoint, *options]
    return succeeded(tracemart("phoenix", "pull", folder, *arguments))


def made_spans(server, project, run):
    spans = server.spans(project)
    return [span for span in spans if span["attributes"].get("metadata.run") == run]


def span_id(span):
    return span["context"]["span_id"]


def answer_scores(annotations):
    """A list, so that a duplicate shows."""
    keys = ("run", "task_id", "trial", "attempt")
    return sorted(
        (*map(row["metadata"].get, keys), row["name"], row["result"]["score"])
        for row in annotations
        if row["name"].removeprefix("uncounted_") in SCORES
    )


def mart_scores(built, condition="true"):
    return sorted(
        (row["run"], row["task_id"], row["trial"], row["attempt"], prefix + name, row[name])
        for row in built.rows(f"from fct_answers where {condition}")
        for prefix in ["" if row["is_counted"] else "uncounted_"]
        for name in SCORES
    )


def experiment_scores(server, dataset):
    return answer_scores(
        annotation | {"result": annotation}
        for experiment in server.experiments(dataset)
        for result in server.results(experiment)
        for annotation in result["annotations"]
    )


def quiz_naming(quiz, old_id, new_id, folder):
    """The warehouse as if its answers file had named another trace, without another build."""
    copy = Built(folder)
    copy.warehouse.write_bytes(quiz.warehouse.read_bytes())
    with duckdb.connect(copy.warehouse) as connection:
        query = "update fct_answers set trace_id = ? where contains(lower(trace_id), ?)"
        connection.execute(query, [new_id, old_id])
    return copy
