"""Label a session with its project, model, task, trial, answer and verdict, by the settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...decode.values import as_answer, as_int, as_label, as_text
from ...rows import Session, Warn
from ...source import Source
from .content import text_of
from .fields import objects_in
from .placeholders import is_missing
from .verdicts import set_verdict

LABELS = ("project", "model", "task_id", "trial", "answer", "verdict")


@dataclass
class Labeller:
    """A setter of one session's labels. `find(label, attribute)` looks in the format's places."""

    session: Session
    source: Source
    warn: Warn
    find: Callable[[str, str], Any] = lambda label, attribute: None

    def has_setting(self, label: str) -> bool:
        return getattr(self.source.options.traces, label) is not None

    def look_up(self, label: str) -> Any:
        """Return what `traces.<label>` points at: its attribute, or else a part of the path."""
        lookup = getattr(self.source.options.traces, label)
        if lookup is None:
            return None
        value = self.find(label, lookup.attribute) if lookup.attribute else None
        return lookup.in_path(self.source.path, label) if is_missing(value) else value

    def apply_settings(self, labels: tuple[str, ...] = LABELS, *, is_whole: bool = True) -> None:
        """Set the labels that the `traces` settings find.

        A setting that finds nothing leaves the format's own value, and warns if there is none.
        Where this file holds only a part of the session, another may have what is missing.
        """
        for label in filter(self.has_setting, labels):
            if (value := self.look_up(label)) is not None:
                self.set(label, value)
            elif is_whole and getattr(self.session, label) is None and not self._may_follow(label):
                self.warn_of(label, f"A session has no {label} where the settings look for it.")

    def _may_follow(self, label: str) -> bool:
        # A score may stand in another file, so the models look for it, and warn.
        return label == "verdict" and self.source.options.traces.verdict_score is not None

    def set(self, label: str, value: object) -> None:
        session = self.session
        if label == "answer":
            session.answer = answer_text(value)
        elif as_label(value) is None:
            return
        elif label == "verdict":
            set_verdict(session, value, self.source.options.benchmarks.pass_score, self.warn)
            lookup = self.source.options.traces.verdict
            session.score_name = (lookup and lookup.attribute) or "score"
        elif label == "trial":
            session.trial = as_int(value)
            if session.trial is None:
                written = (as_text(value) or "")[:40]
                self.warn_of(
                    label, f"The trial '{written}' is not a whole number, so it was left out."
                )
        else:
            setattr(session, label, as_label(value))

    def warn_of(self, label: str, cause: str) -> None:
        self.warn(f"{cause} Say where to find it with the setting traces.{label}.")


def answer_text(value: object) -> str | None:
    """Return an answer as text: content blocks' own text, or `a, b` for any other list."""
    return text_of(value) if objects_in(value) else as_answer(value)
