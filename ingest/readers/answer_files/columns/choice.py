"""`Columns`, the roles that a table's columns were given, and `Choice`, which collects them."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ....decode.column_names import Rank, rank_of
from ....options import AnswerKeys
from ....rows import AnswerKind, VerdictKind
from .survey import Survey

NO_COLUMN = "none"
MOST_CANDIDATES = 5
_FEWEST_FILLED = 0.1
# A run; ground truth; a run only if a truth file bears its answers out; or anything else.
Contents = Literal["run", "truth", "possible answers", "other"]
# What the rows are that no column tells apart. Of attempts, only one counts.
Repeats = Literal["attempts", "trials", "tasks"]


class Doubt(NamedTuple):
    """What couldn't be decided, and the alternatives, each as the keys that would choose it."""

    statement: str
    alternatives: list[dict[str, str]]


@dataclass
class Columns:
    """`keys` has the columns to try for each field, and `names` their spellings in the file."""

    names: dict[str, str]
    keys: dict[str, tuple[str, ...]] = field(default_factory=lambda: defaultdict(tuple))
    scores: list[str] = field(default_factory=list)
    # The scores that only their values suggest.
    likely_scores: list[str] = field(default_factory=list)
    # These may describe the task instead, so they stay attributes as well.
    scores_to_slice_by: set[str] = field(default_factory=set)
    doubts: list[Doubt] = field(default_factory=list)
    answer_kind: AnswerKind = "absent"
    verdict_kind: VerdictKind = "judged"
    # The columns of words on a scale, such as `correct`, `partial` and `refused`.
    graded: set[str] = field(default_factory=set)
    repeats: Repeats = "attempts"
    contents: Contents = "other"
    # The fields that the settings decide.
    chosen: set[str] = field(default_factory=set)

    @property
    def has_task(self) -> bool:
        return bool(self.keys["task_id"] or self.keys["question"])

    @property
    def has_outcomes(self) -> bool:
        """Return whether there are answers or verdicts, even if it isn't sure in which columns."""
        is_unsure = "unsure" in (self.answer_kind, self.verdict_kind)
        return bool(self.keys["answer"] or self.keys["verdict"] or is_unsure)

    @property
    def has_usual_answers(self) -> bool:
        """Return whether the answers stand under a usual name, or under one from the settings."""
        is_usual = Rank.USUAL in (self.rank("answer"), self.rank("answer", "either"))
        return bool(self.keys["answer"]) and (is_usual or "answer" in self.chosen)

    def key(self, field: str) -> str | None:
        return next(iter(self.keys[field]), None)

    def rank(self, field: str, role: str | None = None) -> int:
        """Return how surely the name of a field's column says its role."""
        key = self.key(field)
        return rank_of(self.names[key], role or field) if key else Rank.NONE


class Choice:
    """A choice of columns under way. It starts from those that the settings name."""

    def __init__(self, survey: Survey, settings: AnswerKeys, is_one_task: bool) -> None:
        self.survey, self.settings = survey, settings
        # Where each task has a file, values may not decide, or the files would be read differently.
        self.is_one_task = is_one_task
        self.columns = Columns(survey.names)
        listed = map(survey.find, (*settings.scores, *settings.attributes))
        self._taken = set(filter(None, listed))
        # A reply that happens to be JSON now and then gives the table no further columns.
        for key in survey.names:
            if (outer := key.rpartition(".")[0]) in survey.names and not survey.is_nested(outer):
                self._taken.add(key)
        for name, column in settings.by_field.items():
            if (found := survey.find(column)) or column.casefold() == NO_COLUMN:
                self.take(name, *filter(None, [found]))
                self.columns.chosen.add(name)

    def take(self, field: str, *keys: str) -> None:
        self.columns.keys[field] = keys
        self._taken.update(keys)

    def is_open(self, field: str) -> bool:
        return field not in self.columns.chosen and not self.columns.keys[field]

    @property
    def free(self) -> list[str]:
        return [key for key in self.survey.names if key not in self._taken]

    def rank(self, key: str, role: str) -> int:
        return rank_of(self.survey.names[key], role)

    def candidates(self, role: str, at_least: int = Rank.ANY) -> list[str]:
        """Return the free columns whose names allow the role, surest first and sparse ones last."""
        survey = self.survey
        named = [
            key
            for key, name in survey.names.items()
            if rank_of(name, role) <= at_least and key not in self._taken
        ]
        return sorted(named, key=lambda key: self._place(key, role))

    def _place(self, key: str, role: str) -> tuple[bool, int, bool]:
        filled = len(self.survey.values(key))
        is_sparse = not self.is_one_task and filled < _FEWEST_FILLED * len(self.survey.sample)
        return is_sparse, self.rank(key, role), "." in key

    def surest(self, keys: list[str], role: str) -> list[str]:
        """Return those of the sorted candidates that are as sure as the first."""
        places = [self._place(key, role) for key in keys]
        return [key for key, place in zip(keys, places, strict=True) if place == places[0]]

    def doubt(self, field: str, keys: list[str]) -> None:
        names = [self.survey.names[key] for key in keys[:MOST_CANDIDATES]]
        listed = " or ".join(f"'{name}'" for name in names)
        alternatives = [{field: name} for name in names]
        self.columns.doubts.append(Doubt(f"The {field} could be {listed}.", alternatives))
