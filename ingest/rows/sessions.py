"""The rows of a session: itself, and its spans, messages, patch and tests."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from .results import RunMember

EndReason = Literal["completed", "step_limit", "budget_limit", "crashed", "infrastructure"]
AuditFlag = Literal[
    "duplicate", "superseded", "ungraded", "agent_never_ran", "grader_never_ran",
    "infrastructure", "lost",
]  # fmt: skip
# A harness's own summary, that of a hosted grader, a list of only the successes, and a list of
# what was submitted for grading.
SummaryKind = Literal["own", "hosted", "successes", "predictions"]
# SWE-bench's names for the tests that a patch must make pass, and for those that it must not break.
TestGroup = Literal["fail_to_pass", "pass_to_pass"]


@dataclass(slots=True)
class Message:
    """A message of a session. `role` is system, user, assistant or tool.

    `span_id` is the LLM span that wrote it or the tool span whose result it is, and `given_to` is a
    span of the agent that received it. Without a `message_index`, its place in the list serves.
    """

    role: str
    content: str | None = None
    span_id: str | None = None
    tool_calls: str | None = None
    tool_name: str | None = None
    given_to: str | None = None
    message_index: int | None = None
    # The loader numbers messages that share an index, such as the results of parallel calls.
    part: int = 0
    # Traces repeat the history in each call. These tell a new message from a copy of an old one.
    said_at: datetime | None = None
    fingerprints: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Span:
    """One node of a session's tree. Times are UTC without a zone.

    Siblings are ordered by their times, then by their order in `Session.spans`. Formats without
    times can number `turn` instead: calls of one turn are parallel, so none retries another.
    """

    span_id: str
    parent_span_id: str | None
    kind: str
    name: str
    started_at: datetime | None = None
    ended_at: datetime | None = None
    duration_ms: float | None = None
    turn: int | None = None
    is_error: bool = False
    error_type: str | None = None
    error_message: str | None = None
    is_marked_retry: bool = False
    retry_attempt: int | None = None
    llm_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    cost_usd: float | None = None
    arguments: str | None = None
    annotations: str | None = None
    line: int | None = None
    # The loader works these out. Descendants hold the positions up to `last_position`.
    clean_name: str = field(default="", compare=False)
    position: int | None = field(default=None, compare=False)
    last_position: int | None = field(default=None, compare=False)
    depth: int | None = field(default=None, compare=False)
    agent: str | None = field(default=None, compare=False)
    location: str | None = field(default=None, compare=False)
    # How many facts this copy of the span has. Of several copies, the fullest is kept.
    fact_count: int = field(default=0, compare=False)
    # Input tokens include those read from and written to a cache, and output tokens the reasoning.
    cached_input_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    # The span's input and output, where they are not among the session's messages.
    input: str | None = None
    output: str | None = None
    # These show that two LLM spans are one call, traced by two libraries.
    response_id: str | None = None
    reply_digest: str | None = None
    # What the source itself says of whether this tool changes anything.
    is_read_only: bool | None = None
    # The loader works out which program a shell tool's command runs.
    program: str | None = field(default=None, compare=False)
    # An id that no other call has, for logs whose forks repeat their parent's calls. Of a run's
    # spans with one identity, only the first session's counts.
    identity: str | None = None
    # The number of model calls that this one LLM span stands for, if it is more than one.
    call_count: int | None = None
    # The provider's name for a mode with prices of its own, such as priority, fast or batch.
    service_tier: str | None = None
    # The part of `cache_write_tokens` that is kept for an hour, which costs more.
    long_cache_write_tokens: int | None = None
    # The code with which a command exited, only where the log gives it.
    exit_code: int | None = None
    # The harness rejected this reply for its form, or for that of a call in it.
    is_malformed: bool = False
    # The loader works these out for tool calls, where a call or its result shows them. Only a
    # search or a fetch has `found_nothing`.
    may_write: bool | None = field(default=None, compare=False)
    result_digest: int | None = field(default=None, compare=False)
    found_nothing: bool | None = field(default=None, compare=False)


@dataclass(slots=True)
class GradedTest:
    """A grader's result for one test. Passed tests that need no names may share one with a `count`.

    `message` is the assertion or the error with which the test failed.
    """

    name: str | None
    is_passed: bool
    test_group: TestGroup | None = None
    message: str | None = None
    count: int = 1


@dataclass(slots=True)
class PatchFile:
    """What a submitted patch does to one file. `diff` is that file's part of the patch."""

    file_path: str
    status: Literal["added", "modified", "deleted", "renamed"]
    lines_added: int
    lines_removed: int
    diff: str | None


@dataclass(slots=True, kw_only=True)
class Session(RunMember):
    """One execution of an agent, or the part of it that one file holds.

    Sessions with the same `key` are one session, whichever files they come from. `expected_steps`
    is the session's own reference over tools, as JSON in the structured form. Without an
    `end_reason`, the models go by the root span. `end_detail` is the source's word for the ending.
    """

    key: str
    session: str
    spans: list[Span] = field(default_factory=list)
    dataset: str | None = None
    verdict: bool | None = None
    verdict_basis: str | None = None
    score: float | None = None
    report_count: int | None = None
    min_reports: int | None = None
    has_retry_marks: bool = False
    expected_steps: str | None = None
    line: int | None = None
    messages: list[Message] = field(default_factory=list)
    end_reason: EndReason | None = None
    end_detail: str | None = None
    # Traces that name one conversation are one session if each `is_turn` of it.
    conversation: str | None = None
    is_turn: bool = False
    # What the log says this session used, by a measure of `Total`.
    stated_totals: dict[str, float] = field(default_factory=dict)
    # These show when two runs mean different things by one task id.
    question_digest: str | None = None
    goal_digest: str | None = None
    has_doubtful_task: bool = False
    # The calls that the log expects, each written as a reference's step with its arguments.
    expected_actions: list[str] | None = None
    # The source's own name for `score`.
    score_name: str | None = None
    # Why `stated_totals` may differ from the sum of the calls, if that is known.
    totals_reason: str | None = None
    # The totals are for this file's part alone, and add up with those of the other parts.
    are_totals_partial: bool = False
    # A harness's report only judges a session, which another file may hold under the same task.
    is_report: bool = False
    # SWE-bench writes no report for an empty patch, and counts it as unresolved.
    has_empty_patch: bool = False
    # What the files show for each flag of the audit, as a sentence. The models decide from it
    # whether the session gets the flag.
    evidence: dict[AuditFlag, str] = field(default_factory=dict)
    # The harness's own name for a trial that it may run again. Of a folder's sessions that share
    # one, the latest counts.
    retry_key: str | None = None
    # Set for a report that comes from a summary of the whole run.
    summary_kind: SummaryKind | None = None
    # The loader works these out. Copies have one digest. A session that has a clock can't have been
    # run twice alike, so only such a one is a copy whatever its file is called.
    content_digest: str | None = field(default=None, compare=False)
    has_clock: bool = field(default=False, compare=False)
    # The files of the patch that was submitted. An empty patch has none, and without a patch in
    # the log this is None.
    patch_files: list[PatchFile] | None = None
    tests: list[GradedTest] = field(default_factory=list)
    # The loader works these out: whether it used the web and no shell, and if so, whether its final
    # reply says that it found no answer.
    gives_up: bool = field(default=False, compare=False)
    is_research: bool = field(default=False, compare=False)
    # The text of the error that ended the session, where its root span doesn't hold it.
    end_error: str | None = None
