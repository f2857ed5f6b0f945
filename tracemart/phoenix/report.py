"""What a push or a pull prints."""

from tracemart.formatting import one_line, plural, short_path

from .pull import Pulled
from .push import Pushed


def describe_push(pushed: Pushed) -> str:
    if not pushed.runs:
        return "Nothing was logged to Phoenix: the warehouse has no runs."
    traces, tally = pushed.traces, pushed.traces.evaluations
    made = len(set(traces.anchors.values())) - traces.own_traces
    evaluations = f"{tally.new:,} new, {tally.updated:,} updated, {tally.unchanged:,} unchanged"
    if tally.removed:
        evaluations += f", {tally.removed:,} removed"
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


def describe_pull(pulled: Pulled) -> str:
    shown = short_path(pulled.file)
    counts = f"{plural(pulled.spans, 'span')} of {plural(pulled.traces, 'trace')}"
    counts += f", with {plural(pulled.annotations, 'annotation')}," if pulled.annotations else ""
    saved = f"Saved {counts} to {shown}. New spans: {pulled.new_spans:,}. Next: tracemart build"
    lines = [saved if pulled.spans else "The project has no spans to save."]
    if pulled.own_copies:
        copies = plural(pulled.own_copies, "trace")
        lines.append(f"Left out {copies} that a push made from this workspace's own runs.")
    if pulled.other_copies:
        copies = plural(pulled.other_copies, "trace")
        lines.append(f"They include {copies} that a push made from runs that are not built here.")
    if pulled.kept:
        kept = plural(pulled.kept, "span")
        lines.append(f"Kept {kept} that Phoenix no longer has. To drop them, delete {shown} first.")
    return "\n".join(map(one_line, lines))
