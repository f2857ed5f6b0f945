"""What every conversation format shares: keys, the `traces` settings, verdicts and warnings."""

import json
from collections.abc import Callable, Iterable, Iterator

from ...options import Lookup
from ...rows import Problem, Session, Severity
from ...source import Source
from ...values import as_answer, as_float, as_int, as_label, as_time
from ..verdicts import PARTIAL_SCORE, is_partial, passes, verdict_in
from .fields import Object, as_list, dig, text_of
from .messages import Dialogue
from .spans import spans_of

ODD_TRIAL = "The trial is not a whole number, so it was ignored. Number it."


class SessionFile:
    """Makes one file's sessions, and reports each kind of fault once, with a count."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._keys: set[str] = set()
        self._repeats: dict[str, int] = {}
        self._faults: dict[tuple[str, Severity], dict[str, Session]] = {}

    def session(self, name: str, line: int | None) -> Session:
        key = base = f"{self.source.path}#{name}"
        while key in self._keys:
            self._repeats[base] = self._repeats.get(base, 1) + 1
            key = f"{base}#{self._repeats[base]}"
        self._keys.add(key)
        run, run_source = self.source.path_without_suffix, self.source.path
        return Session(run=run, run_source=run_source, key=key, session=name, line=line)

    def trial(self, task_id: str, trial: object, line: int | None) -> Session:
        """A session of a benchmark, where a task and a trial number should name just one."""
        number = as_int(trial)
        name = f"task-{task_id}" if number is None else f"task-{task_id}-trial-{number}"
        session = self.session(name, line)
        session.task_id, session.trial = task_id, number
        if number is None and as_label(trial):
            self.note(session, ODD_TRIAL)
        elif session.key != f"{self.source.path}#{name}":
            self.note(
                session,
                "The same task and trial stand in the file more than once, and each counts. "
                "Remove the copies, or number the trials.",
            )
        return session

    def add_spans(self, session: Session, messages: Iterable[object]) -> Dialogue:
        dialogue = Dialogue(messages)
        session.spans = spans_of(dialogue, session.model)
        for fault in dialogue.faults:
            self.note(session, fault, "error")
        if dialogue.skipped_types:
            types = ", ".join(sorted(dialogue.skipped_types))
            self.note(session, f"Entries that are not messages make no spans: {types}.", "info")
        return dialogue

    def set_start(self, session: Session, value: object) -> None:
        session.started_at = as_time(value)
        if session.started_at is None and as_label(value):
            self.note(session, "The start time can't be read. Write it as 2025-01-31T14:00:00Z.")

    def set_expected_steps(
        self, session: Session, actions: list[Object], rule: Callable[[Object], Object]
    ) -> None:
        """`rule` gives the `args` and `match` by which the benchmark compares an action."""
        if not all(as_label(action.get("name")) for action in actions):
            self.note(session, "An expected action has no name, so none is used. Name it.", "error")
            return
        names = [f"Tool: {as_label(action['name'])}" for action in actions]
        steps = [{"step": name} | rule(action) for name, action in zip(names, actions, strict=True)]
        with_arguments = self.source.options.benchmarks.match_arguments
        session.expected_steps = json.dumps(steps if with_arguments else names)

    def add_total_usage(self, session: Session, dialogue: Dialogue, usage: Object) -> None:
        """Usage logged only for the whole goes on the last model call, so that sums are right."""
        turns = [turn for turn in dialogue.turns if not turn.by_user]
        if usage and turns and not any(turn.usage for turn in turns):
            turns[-1].usage = usage
            session.spans = spans_of(dialogue, session.model)

    def set_score(self, session: Session, score: float | None, basis: str) -> None:
        if score is None:
            return
        pass_score = self.source.options.benchmarks.pass_score
        session.score, session.verdict_basis = score, basis
        session.verdict = passes(score, pass_score)
        if is_partial(score, pass_score):
            self.note(session, PARTIAL_SCORE)

    def set_verdict(self, session: Session, value: object) -> None:
        """From true or false, a word for either, or a score."""
        session.verdict = session.verdict_basis = session.score = None
        if (verdict := verdict_in(value)) is not None:
            session.verdict, session.verdict_basis = verdict, "attribute"
        elif (score := as_float(value)) is not None:
            self.set_score(session, score, "attribute")
        else:
            message = "The verdict can't be read, so it is unscored. Write true, false or a number."
            self.note(session, message)

    def apply_settings(self, session: Session, record: Object) -> None:
        """A lookup that finds nothing leaves the format's own value."""
        lookups = self.source.options.traces
        session.project = as_label(self._look_up(lookups.project, record)) or session.project
        session.model = as_label(self._look_up(lookups.model, record)) or session.model
        session.task_id = as_label(self._look_up(lookups.task_id, record)) or session.task_id
        if as_label(trial := self._look_up(lookups.trial, record)):
            session.trial = as_int(trial)
            if session.trial is None:
                self.note(session, "traces.trial found no whole number. Point it at one.")
        if as_label(verdict := self._look_up(lookups.verdict, record)):
            self.set_verdict(session, verdict)

    def answer_by_setting(self, record: Object) -> str | None:
        return answer_text(self._look_up(self.source.options.traces.answer, record))

    def _look_up(self, lookup: Lookup | None, record: Object) -> object:
        if lookup and lookup.attribute and (value := dig(record, lookup.attribute)) is not None:
            return value
        return lookup.in_path(self.source.path) if lookup else None

    def note(self, session: Session, message: str, severity: Severity = "warning") -> None:
        self._faults.setdefault((message, severity), {})[session.key] = session

    def problems(self) -> Iterator[Problem]:
        for (message, severity), sessions in self._faults.items():
            earliest, *others = sessions.values()
            more = f" and {len(others):,} more" if others else ""
            yield Problem(f"Session '{earliest.session}'{more}: {message}", earliest.line, severity)


def answer_text(value: object) -> str | None:
    """Content blocks give their text, and any other list becomes `a, b`, as in answers files."""
    if any(isinstance(item, dict) for item in as_list(value)):
        return text_of(value)
    return as_answer(value)
