"""Convert rows of marts to Phoenix evaluations: name, score, label, explanation and metadata."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tracemart.formatting.findings import describe_finding

from .values import Json, storable

EVALUATOR = "tracemart"

# For each column: the label and the explanation when it is true, then when it is false.
_ANSWER_VERDICTS = {
    "exact_match": ("match", "equals", "mismatch", "differs from"),
    "contains_answer": ("contains", "contains", "missing", "doesn't contain"),
    "gaia_correct": ("correct", "matches", "incorrect", "doesn't match"),
}
_ANSWER_SCORES = ("exact_match", "similarity_score", "contains_answer", "gaia_correct")
_ANSWER_DETAILS = (
    *("run", "model", "dataset", "task_id", "trial", "attempt", "is_counted", "level"),
    *("predicted_answer", "actual_answer", *_ANSWER_SCORES),
    *("is_correct", "correct_by", "miss_reason", "suspect_pass", "unscored_reason"),
)
_SESSION_DETAILS = (
    *("run", "model", "session_id", "session", "task_id", "trial", "success_basis", "score"),
    *("report_count", "span_count", "error_count", "retry_count", "total_tokens", "cost_usd"),
)
_PATH_VERDICTS = {
    "exact_match": "The path {} the reference, step for step.",
    "in_order_match": "The path {} every step of the reference in its order.",
    "any_order_match": "The path {} every step of the reference, in any order.",
}
_PATH_SHARES = {
    "precision": "{matched_steps} of the path's {path_length} steps are in the reference.",
    "recall": "{matched_steps} of the reference's {reference_length} steps are in the path.",
    "f1": "The path ({path_length} steps) and the reference ({reference_length}) "
    "share {matched_steps}.",
    "single_tool_use": "The share of the target tools that the path calls.",
}
_PATH_DETAILS = (
    *("run", "model", "session_id", "reference_id", "retry_mode", "path_length"),
    *("reference_length", "matched_steps", *_PATH_VERDICTS, *_PATH_SHARES),
)
_FINDING_DETAILS = (
    *("run", "model", "session_id", "cause", "basis", "tool", "argument", "expected", "actual"),
    *("message_index", "peer_session_id"),
)
# These may quote the conversation, which stays out of Phoenix unless it is asked for.
_QUOTING_COLUMNS = {
    **dict.fromkeys(
        ("not_communicated", "failed_assertion", "failed_test"), ("expected", "actual")
    ),
    **dict.fromkeys(("broke_tests", "partly_fixed", "not_fixed"), ("expected",)),
    **dict.fromkeys(("agent_never_ran", "grader_never_ran"), ("actual",)),
    **dict.fromkeys(("gave_up", "found_nothing"), ("actual",)),
}


@dataclass(frozen=True)
class Evaluation:
    name: str
    score: float | None
    label: str
    explanation: str
    metadata: Json

    @property
    def result(self) -> Json:
        return {"score": self.score, "label": self.label, "explanation": self.explanation}

    def equals(self, result: Json, metadata: Json) -> bool:
        """Return whether a result and its metadata, as Phoenix stores them, equal this one's."""
        is_same = all(result.get(key) == value for key, value in self.result.items())
        return is_same and metadata == self.metadata


def is_ours(annotation: Json) -> bool:
    """Return whether tracemart made this annotation or experiment."""
    return (annotation.get("metadata") or {}).get("evaluator") == EVALUATOR


def of_answer(answer: Mapping[str, Any]) -> list[Evaluation]:
    """Return the evaluations of an answer that has the columns of `fct_answers`."""
    # Under the usual names, attempts that don't count would skew Phoenix's averages.
    prefix = "" if answer.get("is_counted", True) else "uncounted_"
    details = _details(answer, _ANSWER_DETAILS)
    return [
        _evaluation(prefix + name, answer[name], *_describe_answer(answer, name), details)
        for name in _ANSWER_SCORES
    ]


def of_session(session: Mapping[str, Any], path: Mapping[str, Any] | None) -> list[Evaluation]:
    """Return the evaluations of a row of `fct_sessions` and its `fct_trajectory_scores` row."""
    found, details = [], _details(session, _SESSION_DETAILS)
    if (is_success := session["is_success"]) is not None:
        label = "success" if is_success else "failure"
        explanation = f"A {label}, judged by its {session['success_basis']}."
        found.append(_evaluation("success", is_success, label, explanation, details))
    elif session["counted_success"] is False:
        explanation = f"A failure: it ended ({session['end_reason']}) before it was judged."
        found.append(_evaluation("success", False, "failure", explanation, details))
    if path is not None:
        details = _details(path, _PATH_DETAILS)
        found += [
            _evaluation(f"trajectory_{name}", path[name], *_describe_path(path, name), details)
            for name in (*_PATH_VERDICTS, *_PATH_SHARES)
            if path[name] is not None
        ]
    return found


def of_finding(finding: Mapping[str, Any]) -> Evaluation:
    """Return the evaluation of a session's first `fct_findings` row, or of `unexplained`."""
    cause = finding["cause"]
    shown = {**finding, **dict.fromkeys(_QUOTING_COLUMNS.get(cause, ()))}
    if cause == "infrastructure" and shown["actual"]:  # the audit's evidence ends in a quotation
        shown["actual"] = shown["actual"].partition(': "')[0]
    text = "nothing was found that explains the failure"
    text = text if cause == "unexplained" else describe_finding(shown)
    details = _details(shown, _FINDING_DETAILS)
    return _evaluation("first_finding", None, cause, f"Finding: {text}.", details)


def _evaluation(name: str, value: Any, label: str, explanation: str, details: Json) -> Evaluation:
    score = None if value is None else storable(float(value))
    return Evaluation(name, score, label, storable(explanation), details)


def _details(row: Mapping[str, Any], columns: tuple[str, ...]) -> Json:
    details: Json = storable({column: row.get(column) for column in columns})
    return details | {"evaluator": EVALUATOR}


def _describe_answer(answer: Mapping[str, Any], name: str) -> tuple[str, str]:
    """Return the label and the explanation of one of an answer's scores."""
    if (value := storable(answer[name])) is None:
        return "unscored", f"{answer.get('unscored_reason') or 'There is no score'}."
    truth = f"the truth {_quoted(answer['actual_answer'])}"
    given = f"answer {_quoted(answer['predicted_answer'])}"
    if name == "similarity_score":
        label = "high" if value >= 0.8 else "medium" if value >= 0.5 else "low"
        explanation = f"Normalised, the {given} has a similarity of {value:.3f} to {truth}."
    else:
        label, verb = _ANSWER_VERDICTS[name][:2] if value else _ANSWER_VERDICTS[name][2:]
        rule = "By GAIA's rule" if name == "gaia_correct" else "Normalised"
        explanation = f"{rule}, the {given} {verb} {truth}."
    is_blank = not (answer["predicted_answer"] or "").strip()
    return label, f"There is no answer to compare with {truth}." if is_blank else explanation


def _describe_path(path: Mapping[str, Any], name: str) -> tuple[str, str]:
    """Return the label and the explanation of one of a path's scores."""
    value = path[name]
    if name in _PATH_SHARES:
        label = "full" if value == 1 else "partial" if value else "none"
        return label, _PATH_SHARES[name].format_map(path)
    yes, no = ("is", "is not") if name == "exact_match" else ("has", "doesn't have")
    return "match" if value else "mismatch", _PATH_VERDICTS[name].format(yes if value else no)


def _quoted(text: str | None, width: int = 200) -> str:
    text = text or ""
    return f'"{text}"' if len(text) <= width else f'"{text[:width]}…"'
