"""Read the marts as subjects, which each become one trace in Phoenix, with their spans' text."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

import duckdb

from tracemart.errors import TracemartError
from tracemart.warehouse.lookup import find_runs
from tracemart.warehouse.reader import Row, fetch_rows, require_marts

from . import evaluations
from .evaluations import Evaluation
from .values import Json

_TRACE_ID = re.compile(r"(?:0x)?([0-9a-f]{32})")


@dataclass(eq=False)
class Subject:
    """A session with the answers that it gave, or answers that have no session."""

    key: str
    run: str
    project: str
    session: Row | None = None
    path: Row | None = None
    answers: list[Row] = field(default_factory=list)
    own_trace_ids: list[str] = field(default_factory=list)
    finding: Row | None = None

    @property
    def session_evaluations(self) -> list[Evaluation]:
        return evaluations.of_session(self.session, self.path) if self.session else []


@dataclass(frozen=True)
class Selection:
    """The filters of a push. A run must fit one value of each kind that is given."""

    runs: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    models: tuple[str, ...] = ()


class Marts:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self.runs = {row["run"]: row for row in self.rows("from dim_runs order by run")}
        built_at: datetime = self.rows("select built_at from build_info")[0]["built_at"]
        self.built_at = built_at.replace(tzinfo=UTC)

    def rows(self, query: str, *parameters: object) -> list[Row]:
        return fetch_rows(self._connection, query, parameters)

    def select(self, selection: Selection) -> list[str]:
        chosen = set() if selection.runs else set(self.runs)
        for text in selection.runs:
            chosen.update(find_runs(self._connection, text))
        for column, names in (("project", selection.projects), ("model", selection.models)):
            known = sorted({row[column] for row in self.runs.values()})
            if unknown := [name for name in names if name not in known]:
                listed = ", ".join(known)
                raise TracemartError(f"No run has the {column} '{unknown[0]}'. Known: {listed}.")
            chosen = {run for run in chosen if not names or self.runs[run][column] in names}
        if self.runs and not chosen:
            raise TracemartError("No run fits all of these filters. Drop one.")
        return sorted(chosen)

    def subjects(self) -> list[Subject]:
        """Return the subjects of every run, so that what a trace carries depends on no filter."""
        found = {subject.key: subject for subject in self._sessions()}
        query = "from fct_answers order by is_counted desc, run, task_id, trial, attempt"
        for answer in self.rows(query):
            key = answer["session_id"]
            if key not in found:
                key = repr([answer[name] for name in ("run", "task_id", "trial", "attempt")])
                trace_ids = _spellings(answer["trace_id"])
                found[key] = Subject(key, answer["run"], answer["project"], own_trace_ids=trace_ids)
            found[key].answers.append(answer)
        return list(found.values())

    def spans(self, subjects: list[Subject], *, with_content: bool) -> dict[str, list[Row]]:
        """Return each subject's spans in tree order. `with_content` adds their text."""
        found = self._by_session("fct_spans", "position", subjects)
        if with_content:
            require_marts(self._connection, ["fct_messages"])
            messages = self._by_session("fct_messages", "message_index, part", subjects)
            for key, spans in found.items():
                attributes = _content_attributes(spans, messages[key])
                for span in spans:
                    span["content"] = attributes[span["span_id"]]
        return found

    def _by_session(self, mart: str, order: str, subjects: list[Subject]) -> dict[str, list[Row]]:
        found = defaultdict(list)
        if keys := [subject.key for subject in subjects if subject.session]:
            query = f"from {mart} where session_id in (select unnest(?)) order by {order}"
            for row in self.rows(query, keys):
                found[row["session_id"]].append(row)
        return found

    def _sessions(self) -> list[Subject]:
        query = "select * exclude (steps, variant) from fct_trajectory_scores"
        paths = {row["session_id"]: row for row in self.rows(query)}
        query = """
            select fct_sessions.*, format
            from fct_sessions left join input_files using (path)
            order by run, task_id, trial, session, session_id
        """
        subjects, findings = [], self._first_findings()
        for row in self.rows(query):
            key, name = row["session_id"], row["session"]
            is_trace = row["format"] == "phoenix" or _TRACE_ID.fullmatch(name.replace("-", ""))
            trace_ids = _spellings(name) if is_trace else []
            subject = Subject(key, row["run"], row["project"], row, paths.get(key), [], trace_ids)
            subject.finding = findings.get(key)
            subjects.append(subject)
        return subjects

    def _first_findings(self) -> dict[str, Row]:
        query = """
            from fct_findings where rank = 1
            union all by name
            select run, model, session_id, cause from fct_explanations where cause = 'unexplained'
        """
        return {row["session_id"]: row for row in self.rows(query)}


def _spellings(trace_id: str | None) -> list[str]:
    """Return a trace id as OpenTelemetry writes it and as it was written."""
    if not trace_id or len(trace_id) > 40:
        return []
    usual = _TRACE_ID.fullmatch(trace_id.lower().replace("-", ""))
    return list(dict.fromkeys([usual[1], trace_id] if usual else [trace_id]))


def _content_attributes(spans: list[Row], messages: list[Row]) -> dict[str, Json]:
    """Return attributes by span id. An LLM span's input is the messages since the last reply."""
    attributes: dict[str, Json] = defaultdict(dict)
    for span in spans:
        texts = {"input.value": span["input"], "output.value": span["output"]}
        attributes[span["span_id"]] = {key: text for key, text in texts.items() if text}
    unanswered: list[Row] = []
    replies: dict[str, list[Row]] = defaultdict(list)
    for message in messages:
        span_id = message["span_id"]
        if span_id and message["role"] == "assistant":
            attributes[span_id] |= _message_attributes("llm.input_messages", unanswered)
            replies[span_id].append(message)
            unanswered = []
        else:
            unanswered.append(message)
            if span_id:
                attributes[span_id]["output.value"] = message["content"]
    for span_id, reply in replies.items():
        attributes[span_id] |= _message_attributes("llm.output_messages", reply)
    return attributes


def _message_attributes(key: str, messages: list[Row]) -> Json:
    attributes = {}
    for number, message in enumerate(messages):
        text = "\n".join(filter(None, (message["content"], message["tool_calls"])))
        attributes[f"{key}.{number}.message.role"] = message["role"]
        attributes[f"{key}.{number}.message.content"] = text
    return attributes
