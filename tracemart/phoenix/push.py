"""`tracemart phoenix push`: send a warehouse. It keeps no state, and asks Phoenix what it has."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, timedelta
from urllib.parse import quote, urlencode

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, plural
from tracemart.formatting.progress import progress_bar
from tracemart.settings.schema import PhoenixOptions
from tracemart.warehouse.reader import Warehouse, sample_note

from .connection import Connection, Projects
from .endpoint import Endpoint
from .experiments import Dataset
from .marts import Marts, Selection, Subject
from .traces import TracePush, TraceResult
from .trials import examples_of, experiment_summary, trials_of


@dataclass
class PushResult:
    """What a push sent. `links` pairs a title with a URL."""

    runs: list[str]
    traces: TraceResult
    experiments: int = 0
    changed_experiments: int = 0
    runs_without_tasks: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)


def push(
    warehouse: Warehouse, endpoint: Endpoint, options: PhoenixOptions, selection: Selection
) -> PushResult:
    with warehouse.connect() as connection, Connection(endpoint) as phoenix:
        if note := sample_note(connection):
            raise TracemartError(f"Phoenix would take a sample for the whole. {note}")
        marts = Marts(connection)
        runs = marts.select(selection)
        projects = Projects(phoenix)
        subjects = marts.subjects()
        chosen = _subjects_to_push(subjects, set(runs))
        traces = TracePush(phoenix, projects, marts, options)
        with progress_bar("Sending traces", len(chosen)) as bar:
            traces.run(chosen, runs, bar.update)
        pushed = PushResult(runs, traces.result)
        pushed.links += _project_links(endpoint, projects, traces.result)
        if options.experiments:
            _push_experiments(phoenix, marts, subjects, options.prefix, pushed)
        return pushed


def describe_push(pushed: PushResult) -> str:
    if not pushed.runs:
        return "Nothing was logged to Phoenix: the warehouse has no runs."
    traces, counts = pushed.traces, pushed.traces.evaluations
    made = len(set(traces.targets.values())) - traces.own_traces
    evaluations = f"{counts.new:,} new, {counts.updated:,} updated, {counts.unchanged:,} unchanged"
    if counts.removed:
        evaluations += f", {counts.removed:,} removed"
    origins = f"{traces.own_traces:,} found in Phoenix, {made:,} made from the warehouse"
    origins += f" ({plural(traces.new_spans, 'new span')})"
    if traces.removed_traces:
        origins += f", {traces.removed_traces:,} outdated removed"
    lines = [
        f"Evaluations logged to Phoenix, for {plural(len(pushed.runs), 'run')}.",
        f"  Evaluations: {evaluations}",
        f"  Traces: {origins}",
    ]
    if traces.kept_traces:
        kept = plural(traces.kept_traces, "outdated trace")
        lines.append(f"  Kept {kept} that others annotated, without tracemart's evaluations")
    if pushed.experiments:
        changed = pushed.changed_experiments
        lines.append(f"  Experiments: {changed:,} sent, {pushed.experiments - changed:,} unchanged")
    if pushed.runs_without_tasks:
        lines.append(
            f"  No experiment for {plural(len(pushed.runs_without_tasks), 'run')} without tasks"
        )
    lines += [f"  {title}: {address}" for title, address in pushed.links]
    return "\n".join(map(one_line, lines))


def _subjects_to_push(subjects: list[Subject], runs: set[str]) -> list[Subject]:
    """Return the subjects of these runs, and those of other runs that share a trace with them."""

    def is_chosen(subject: Subject) -> bool:
        return subject.run in runs or any(answer["run"] in runs for answer in subject.answers)

    shared = {trace for subject in filter(is_chosen, subjects) for trace in subject.own_trace_ids}
    return [s for s in subjects if is_chosen(s) or not shared.isdisjoint(s.own_trace_ids)]


def _push_experiments(
    phoenix: Connection, marts: Marts, subjects: list[Subject], prefix: str, pushed: PushResult
) -> None:
    datasets = trials_of(subjects)
    chosen = {name: sorted(runs.keys() & set(pushed.runs)) for name, runs in datasets.items()}
    pushed.runs_without_tasks = sorted(set(pushed.runs).difference(*chosen.values()))
    total = sum(len(datasets[name][run]) for name, runs in chosen.items() for run in runs)
    with progress_bar("Sending experiments", total) as bar:
        for name in sorted(filter(chosen.get, chosen)):
            examples = examples_of(marts, name, datasets[name])
            # The suffix keeps our examples out of a dataset that someone made by hand.
            title = f"{prefix}{name} (tracemart)"
            dataset = Dataset.upload(phoenix, title, examples, pushed.traces.targets)
            # The first experiment is the compare view's base, so the fullest goes first.
            runs = sorted(chosen[name], key=lambda run: -len({t for t, _ in datasets[name][run]}))
            sent = []
            for run in runs:
                trials = datasets[name][run]
                described = experiment_summary(marts, run, trials, examples)
                sent.append(dataset.push(trials, described, bar.update))
            pushed.experiments += len(sent)
            pushed.changed_experiments += sum(has_changed for _, has_changed in sent)
            query = urlencode([("experimentId", experiment) for experiment, _ in sent])
            address = f"{phoenix.endpoint.url}/datasets/{quote(dataset.id, '=')}/compare?{query}"
            pushed.links.append((f"Compare on {name}", address))


def _project_links(
    endpoint: Endpoint, projects: Projects, traces: TraceResult
) -> Iterator[tuple[str, str]]:
    """Yield each project's title and URL, with a time range: the default is the last 7 days."""
    latest_first = sorted(traces.targets.values(), key=lambda a: a.started_at, reverse=True)
    starts = {target.project_id: target.started_at for target in latest_first}
    for project_id, start in sorted(starts.items(), key=lambda item: projects.name_of(item[0])):
        since = f"{start.astimezone(UTC) - timedelta(hours=1):%Y-%m-%dT%H:00:00Z}"
        address = f"{endpoint.url}/projects/{quote(project_id, '=')}/spans?timeRangeStart={since}"
        yield f"Traces of {projects.name_of(project_id)}", address
