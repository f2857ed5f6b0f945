"""Read SWE-bench's reports. Each instance is a session that only has a verdict.

The models join those to the trajectories of the same instances, wherever they stand.
"""

import posixpath
import re
from collections.abc import Iterator

from ...decode.values import as_label
from ...rows import Row, Session
from ...source import Format, Source
from ..agents.instances import SWE_BENCH, run_folder, set_instance
from ..toolkit.fields import Object, as_list, as_object, dig, first
from ..toolkit.runs import folder_as_run, without_last
from ..toolkit.scores import scores_of
from ..toolkit.totals import total_of, totals_of_folder

# The harness writes logs/run_evaluation/<run id>/<model>, and a summary named <model>.<run id>.
_HARNESS_LOGS = re.compile(r"(.*/)?logs/run_evaluation/([^/]+)/([^/]+)")
_REPORT_FOLDERS = ("logs", "results", "run_evaluation", "eval_outputs", "reports")
_PLAIN_NAMES = ("report", "results", "output.report", "per_instance_details")
_UNRESOLVED_KEYS = (
    *("unresolved_ids", "empty_patch_ids", "error_ids", "submitted_ids"),
    *("generated", "no_generation", "no_logs"),
)
_NOT_SUBMITTED = "Instances with no prediction are in no rate here, though the dataset has them."
_NO_TRAJECTORY = "An instance whose container never started has a prediction and no trajectory."
_TESTS_NAMED = 5


def recognises(source: Source) -> bool:
    sample = [] if source.is_declared else source.sample(1)
    return any(
        _is_summary(record) or _reports(source, record) or _is_prediction(record)
        for record in sample
    )


def _is_summary(record: Object) -> bool:
    # The leaderboard's own summaries call the list `resolved`.
    is_listed = isinstance(first(record, "resolved_ids", "resolved"), list)
    return is_listed and "results" not in record and not record.keys().isdisjoint(_UNRESOLVED_KEYS)


def _is_prediction(record: Object) -> bool:
    row = record if "model_patch" in record else as_object(next(iter(record.values()), None))
    return "model_patch" in row and row.keys() <= {
        "instance_id",
        "model_patch",
        "model_name_or_path",
    }


def _reports(source: Source, record: Object) -> dict[str, Object]:
    """Return a record's reports by instance. One that names none is in a folder that does."""
    if "resolved" in record and "patch_exists" in record:
        return {as_label(record.get("instance_id")) or posixpath.basename(source.folder): record}
    signs = {"patch_exists", "api_calls"}
    is_by_instance = all(
        isinstance(report, dict) and "resolved" in report and report.keys() & signs
        for report in record.values()
    )
    return record if is_by_instance else {}


def read(source: Source) -> Iterator[Row]:
    records = [as_object(record) for _, record in source.records]
    if _is_prediction(records[0]):
        count = len(records) if "model_patch" in records[0] else len(records[0])
        yield from totals_of_folder(run_folder(source), _NO_TRAJECTORY, sessions=count)
        return
    for record in records:
        if _is_summary(record):
            yield from _summary(source, record)
        else:
            for name, report in _reports(source, record).items():
                yield _instance(source, name, report)


def _summary(source: Source, summary: Object) -> Iterator[Row]:
    resolved = set(map(as_label, first(summary, "resolved_ids", "resolved")))
    others = {as_label(name) for key in _UNRESOLVED_KEYS for name in as_list(summary.get(key))}
    names = sorted(filter(None, resolved | others))
    yield from (_session(source, name, name in resolved) for name in names)
    yield from total_of("successes", summary.get("resolved_instances", len(resolved)))
    yield from total_of("sessions", summary.get("total_instances"), _NOT_SUBMITTED)


def _instance(source: Source, name: str, report: Object) -> Session:
    session = _session(source, name, report["resolved"] is True)
    session.scores = [
        *scores_of("patch_applied", report.get("patch_successfully_applied"), SWE_BENCH)
    ]
    for kind in ("FAIL_TO_PASS", "PASS_TO_PASS"):
        if isinstance(failed := dig(report, f"tests_status.{kind}.failure"), list):
            names = ", ".join(map(str, failed[:_TESTS_NAMED]))
            if len(failed) > _TESTS_NAMED:
                names += f", and {len(failed) - _TESTS_NAMED:,} more"
            session.scores += scores_of(
                f"{kind.lower()}_tests", int(not failed), SWE_BENCH, criterion=names or None
            )
    return session


def _session(source: Source, name: str, is_resolved: bool) -> Session:
    """Return an instance's session, keyed alike in a summary and a report, so it counts once."""
    folder, stem = without_last(source.folder, name), posixpath.basename(source.path_without_suffix)
    if logs := _HARNESS_LOGS.fullmatch(folder):
        folder = f"{logs[1] or ''}{logs[3]}.{logs[2]}"
    elif stem in (*_PLAIN_NAMES, name):
        folder = without_last(folder, *_REPORT_FOLDERS)
    else:
        folder = source.path_without_suffix
    session = Session(
        **folder_as_run(folder, "reports"), key=f"swe-bench:{folder}#{name}", session=name
    )
    set_instance(session, name)
    session.verdict, session.verdict_basis, session.is_report = is_resolved, "harness", True
    return session


FORMAT = Format(SWE_BENCH, recognises, read)
