"""Push traces: find or create each subject's trace, annotate it, and remove outdated ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from tracemart.settings.schema import PhoenixOptions

from . import annotations, spans
from .annotations import AnnotationCounts
from .connection import Connection, Projects
from .evaluations import is_ours
from .marts import Marts, Subject
from .spans import TargetSpan
from .trees import RUN_KEY, SUBJECT_KEY, run_key, subject_key, tree_of
from .values import Json, OnProgress, batches


@dataclass
class TraceResult:
    targets: dict[Subject, TargetSpan] = field(default_factory=dict)
    evaluations: AnnotationCounts = field(default_factory=AnnotationCounts)
    own_traces: int = 0
    new_spans: int = 0
    removed_traces: int = 0
    kept_traces: int = 0


class TracePush:
    def __init__(
        self, phoenix: Connection, projects: Projects, marts: Marts, options: PhoenixOptions
    ) -> None:
        self._phoenix, self._projects = phoenix, projects
        self._marts, self._options = marts, options
        self.result = TraceResult()

    def run(self, subjects: list[Subject], runs: list[str], advance: OnProgress) -> None:
        own = self._find_own(subjects)
        self.result.targets |= own
        self.result.own_traces = len(set(own.values()))
        self._annotate(own, advance)
        by_run: dict[str, list[Subject]] = {run: [] for run in runs}
        for subject in subjects:
            by_run.setdefault(subject.run, []).append(subject)
        for run, members in by_run.items():
            self._copy_run(run, members, run in runs, advance)

    def _find_own(self, subjects: list[Subject]) -> dict[Subject, TargetSpan]:
        """Return the target span of each subject whose original trace is in Phoenix."""
        names = sorted({subject.project for subject in subjects})
        likely = filter(None, map(self._projects.find, names))
        project_ids = dict.fromkeys([*likely, *self._projects.ordinary.values()])
        wanted = (trace_id for subject in subjects for trace_id in subject.own_trace_ids)
        found = spans.find_traces(self._phoenix, project_ids, wanted)
        return {
            subject: found[trace_id]
            for subject in subjects
            for trace_id in subject.own_trace_ids
            if trace_id in found
        }

    def _copy_run(
        self, run: str, members: list[Subject], is_whole: bool, advance: OnProgress
    ) -> None:
        """Create traces for a run's subjects that have none, and retire its outdated ones."""
        name = self._options.prefix + self._marts.runs[run]["project"]
        without_trace = [subject for subject in members if subject not in self.result.targets]
        project_id = self._projects.ensure(name) if without_trace else self._projects.find(name)
        if project_id is None:
            return
        roots = _pushed_roots(self._phoenix, project_id, run)
        for group in self._groups(without_trace, name, roots):
            new = [span for tree in group.values() for span in tree]
            self.result.new_spans += spans.store(self._phoenix, project_id, new)
            targets = {each: TargetSpan.at(project_id, tree[0]) for each, tree in group.items()}
            self.result.targets |= targets
            self._annotate(targets, advance)
        in_use = {target.trace_id for target in self.result.targets.values()}
        keys = set(map(subject_key, members))
        old = [
            trace_id
            for trace_id, root in roots.items()
            if trace_id not in in_use and (is_whole or root["attributes"][SUBJECT_KEY] in keys)
        ]
        removed, kept = _retire(self._phoenix, project_id, old)
        self.result.removed_traces += removed
        self.result.kept_traces += kept

    def _groups(
        self, subjects: list[Subject], project: str, roots: dict[str, Json]
    ) -> Iterator[dict[Subject, list[Json]]]:
        """Yield the subjects' span trees, whole, in groups of about one request's spans."""
        group: dict[Subject, list[Json]] = {}
        size = 0
        for some in batches(subjects, 500):
            rows = self._marts.spans(list(some), with_content=self._options.content)
            for subject in some:
                tree = tree_of(subject, rows[subject.key], project)
                # Half a tree from an earlier build is finished on that build's clock.
                root = roots.get(tree.trace_id)
                start = datetime.fromisoformat(root["start_time"]) if root else self._marts.built_at
                members = tree.spans(start)
                if group and size + len(members) > spans.BATCH:
                    yield group
                    group, size = {}, 0
                group[subject] = members
                size += len(members)
        if group:
            yield group

    def _annotate(self, targets: dict[Subject, TargetSpan], advance: OnProgress) -> None:
        projects: dict[str, dict[TargetSpan, list[Subject]]] = defaultdict(dict)
        for subject, target in targets.items():
            projects[target.project_id].setdefault(target, []).append(subject)
        for traces in projects.values():
            for some in map(dict, batches(list(traces.items()), 100)):
                annotations.reconcile(
                    self._phoenix, some, self._marts.runs, self.result.evaluations
                )
                advance(sum(map(len, some.values())))


def _pushed_roots(phoenix: Connection, project_id: str, run: str) -> dict[str, Json]:
    """Return the roots pushed for a run, by trace id. A root goes first, so half a tree has one."""
    mark = f"{RUN_KEY}:{run_key(run)}"
    roots = phoenix.all_rows(f"projects/{project_id}/spans", parent_id="null", attribute=mark)
    # A server that doesn't know a filter ignores it, and what is found here may be deleted.
    return {
        spans.trace_id_of(root): root
        for root in roots
        if root["attributes"].get(RUN_KEY) == run_key(run)
    }


def _retire(phoenix: Connection, project_id: str, trace_ids: Sequence[str]) -> tuple[int, int]:
    """Delete traces, and return the numbers deleted and kept."""
    project = f"projects/{project_id}"
    stored = phoenix.by_ids(f"{project}/spans", "trace_id", trace_ids)
    traces = {spans.span_id_of(span): spans.trace_id_of(span) for span in stored}
    on_spans = list(phoenix.by_ids(f"{project}/span_annotations", "span_ids", list(traces)))
    on_traces = phoenix.by_ids(f"{project}/trace_annotations", "trace_ids", trace_ids)
    # A trace that others annotated stays, without our evaluations.
    kept = {traces[row["span_id"]] for row in on_spans if not is_ours(row)}
    kept |= {row["trace_id"] for row in on_traces}
    ours = [row for row in on_spans if is_ours(row) and traces[row["span_id"]] in kept]
    annotations.remove(phoenix, project_id, ours)
    for trace_id in trace_ids:
        if trace_id not in kept:
            phoenix.delete(f"traces/{trace_id}")
    return len(trace_ids) - len(kept), len(kept)
