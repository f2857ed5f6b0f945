"""Read SWE-bench's reports. Each instance is a session that only has a verdict.

The models join those to the trajectories of the same instances, wherever they stand.
"""

import posixpath
import re
from collections.abc import Iterator

from ...decode.values import as_int, as_label
from ...rows import GradedTest, Problem, Row, Session, SummaryKind, TestGroup
from ...source import Format, Source, stem_of
from ..agents.instances import SWE_BENCH, run_folder, set_instance, set_patch
from ..conversations.chat_layout import VERDICT_KEYS
from ..toolkit.fields import Object, as_list, as_object, dig, first, objects_in
from ..toolkit.patches import files_of_patch
from ..toolkit.runs import folder_as_run, without_last
from ..toolkit.scores import is_score_key, scores_of
from ..toolkit.totals import total_of, totals_of_folder
from .trials import output_in

# The harness writes logs/run_evaluation/<run id>/<model>, and a summary named <model>.<run id>.
_HARNESS_LOGS = re.compile(r"(.*/)?logs/run_evaluation/([^/]+)/([^/]+)")
_REPORT_FOLDERS = ("logs", "results", "run_evaluation", "eval_outputs", "reports")
_PLAIN_NAMES = ("report", "results", "output.report", "per_instance_details", "run_instance")
_LISTS = (
    *("unresolved_ids", "empty_patch_ids", "error_ids", "submitted_ids"),
    *("generated", "no_generation", "no_logs"),
)
# The harness and sb-cli count these as unresolved, though they have no result for them.
_UNGRADED = {
    "error_ids": "The summary lists it as an error, with no report, and counts it as unresolved.",
    "no_logs": "The summary lists it as having no logs, and counts it as unresolved.",
    "failed_ids": "sb-cli failed to evaluate it, and counts it as unresolved.",
}
_NOT_EVALUATED = "It was submitted, and the summary has no result for it."
_BROKEN_ENVIRONMENT = "SWE-bench found signs of a broken environment in its logs"
_LOG = "run_instance.log"
_PATCH_FAILED = b">>>>> Patch Apply Failed"
_NO_CONTAINER = re.compile(b"Error (?:creating container|building image)")
_NOT_SUBMITTED = "Instances with no prediction are in no rate here, though the dataset has them."
_NO_TRAJECTORY = "The folder may hold the trajectories or the reports of only some predictions."
_TESTS_NAMED = 5
_TEST_GROUPS: tuple[TestGroup, ...] = ("fail_to_pass", "pass_to_pass")


def recognises(source: Source) -> bool:
    if posixpath.basename(source.path) == _LOG:
        return True
    sample = [] if source.is_declared else source.sample(1)
    return any(
        _is_summary(record) or _reports(source, record) or _is_prediction(record)
        for record in sample
    )


def _is_summary(record: Object) -> bool:
    # The leaderboard's own summaries call the list `resolved`.
    is_listed = isinstance(first(record, "resolved_ids", "resolved"), list)
    return is_listed and "results" not in record and not record.keys().isdisjoint(_LISTS)


def _is_prediction(record: Object) -> bool:
    row = record if "model_patch" in record else as_object(next(iter(record.values()), None))
    # SWE-bench's own scripts add the model's whole reply. A row with a verdict, a score or steps
    # holds more than a prediction, and is another reader's.
    is_more = any(
        key in VERDICT_KEYS or is_score_key(key) or objects_in(value) for key, value in row.items()
    )
    return "model_patch" in row and not is_more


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
    if posixpath.basename(source.path) == _LOG:
        yield from _unreported(source)
        return
    records = [as_object(record) for _, record in source.records]
    if _is_prediction(records[0]):
        yield from _predictions(source)
        return
    for record in records:
        if _is_summary(record):
            yield from _summary(source, record)
        else:
            for name, report in _reports(source, record).items():
                yield _instance(source, name, report)


def _predictions(source: Source) -> Iterator[Row]:
    """Yield each submitted instance. The models keep those that no other file tells of."""
    folder = run_folder(source)
    rows: dict[str, Object] = {}
    for line, record in source.records:
        fields = as_object(record)
        if name := as_label(fields.get("instance_id")):
            rows[name] = fields
        elif "model_patch" in fields or not _is_prediction(fields):
            yield Problem("The prediction has no instance_id, so it was skipped. Add one.", line)
        else:
            rows |= {as_label(key) or key: as_object(row) for key, row in fields.items()}
    for name, row in rows.items():
        place = folder_as_run(folder, "predictions")
        session = Session(**place, key=f"{source.path}#{name}", session=name)
        set_instance(session, name)
        session.model = as_label(row.get("model_name_or_path"))
        set_patch(session, row, "model_patch")
        session.is_report, session.summary_kind = True, "predictions"
        yield session
    yield from totals_of_folder(folder, _NO_TRAJECTORY, sessions=len(rows))


def _summary(source: Source, summary: Object) -> Iterator[Row]:
    def listed(*keys: str) -> set[str]:
        return {name for key in keys for name in map(as_label, as_list(summary.get(key))) if name}

    resolved = listed("resolved_ids", "resolved")
    failed = listed("unresolved_ids", "empty_patch_ids", "no_generation", "generated")
    ungraded = {name: evidence for key, evidence in _UNGRADED.items() for name in listed(key)}
    submitted = listed("submitted_ids", "pending_ids")
    if "unresolved_ids" not in summary:
        failed |= submitted
    kind: SummaryKind = "hosted" if "failed_ids" in summary else "own"
    if summary.keys().isdisjoint(("unresolved_ids", "submitted_ids", "generated")):
        kind = "successes"
    empty = listed("empty_patch_ids", "no_generation")
    names, broken = resolved | failed | submitted | ungraded.keys(), listed("infra_failure_ids")
    for name in sorted(names):
        is_judged = name in resolved or name in failed or name in ungraded
        session = _session(source, name, name in resolved if is_judged else None)
        session.summary_kind = kind
        session.patch_files = [] if name in empty else None
        if name in broken:
            _note_broken_environment(session, as_object(summary.get("failure_reasons")).get(name))
        if not is_judged or (name in ungraded and name not in resolved):
            session.evidence["ungraded"] = ungraded.get(name, _NOT_EVALUATED)
        yield session
    yield from total_of("successes", summary.get("resolved_instances", len(resolved)))
    # Where only some predictions were chosen for grading, the total is that of the chosen ones.
    if (total := as_int(summary.get("total_instances"))) and total >= len(names):
        yield from total_of("sessions", total, _NOT_SUBMITTED)


def _note_broken_environment(session: Session, reason: object) -> None:
    named = f" ({label})" if (label := as_label(reason)) else ""
    session.evidence["infrastructure"] = f"{_BROKEN_ENVIRONMENT}{named}."


def _unreported(source: Source) -> Iterator[Session]:
    """Yield an instance that has no report, if its log shows why."""
    session = _session(source, posixpath.basename(source.folder), is_resolved=False)
    if _PATCH_FAILED in source.data:
        session.scores += scores_of("patch_applied", False, SWE_BENCH)
        session.patch_files = files_of_patch(output_in(source, "patch.diff")) or None
        yield session
    elif found := _NO_CONTAINER.search(source.data):
        session.evidence["infrastructure"] = f"The harness's log says: {found[0].decode()}."
        session.evidence["ungraded"] = _UNGRADED["error_ids"]
        yield session


def _instance(source: Source, name: str, report: Object) -> Session:
    session = _session(source, name, report["resolved"] is True)
    session.scores = [
        *scores_of("patch_applied", report.get("patch_successfully_applied"), SWE_BENCH)
    ]
    if report.get("infra_failure") is True:
        _note_broken_environment(session, report.get("infra_failure_reason"))
    if report.get("patch_is_None") is True:
        session.patch_files = []
    else:
        session.patch_files = files_of_patch(output_in(source, "patch.diff")) or None
    for group in _TEST_GROUPS:
        _add_tests(session, group, as_object(dig(report, f"tests_status.{group.upper()}")))
    return session


def _add_tests(session: Session, group: TestGroup, results: Object) -> None:
    if not isinstance(failed := results.get("failure"), list):
        return
    names = ", ".join(map(str, failed[:_TESTS_NAMED]))
    if len(failed) > _TESTS_NAMED:
        names += f", and {len(failed) - _TESTS_NAMED:,} more"
    session.scores += scores_of(
        f"{group}_tests", int(not failed), SWE_BENCH, criterion=names or None
    )
    session.tests += [GradedTest(str(name), False, group) for name in failed]
    if passed := len(as_list(results.get("success"))):
        session.tests.append(GradedTest(None, True, group, count=passed))


def _session(source: Source, name: str, is_resolved: bool | None) -> Session:
    """Return an instance's session, keyed alike in a summary and a report, so it counts once."""
    folder, stem = without_last(source.folder, name), stem_of(source)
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
