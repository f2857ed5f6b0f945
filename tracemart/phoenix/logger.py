"""Log evaluations to Phoenix from inside an app, as they are made."""

import atexit
import secrets
from datetime import UTC, datetime
from typing import Any, Self

from opentelemetry import trace
from phoenix.client.utils.config import get_env_project_name

from tracemart.ground_truth.answer_key import Comparison
from tracemart.ingest import mask_texts
from tracemart.settings.user_state import mask_key

from . import evaluations
from .annotation_queue import AnnotationQueue, QueuedAnnotations
from .annotations import annotation, answer_identifier
from .endpoint import find_endpoint
from .trees import Tree, answer_node


class PhoenixLogger:
    """A logger that sends comparisons from a thread, so Phoenix can't slow or break the agent.

    `project` takes the spans that the logger makes. It and `endpoint` are by default those that
    Phoenix's own client would use. `timeout` is how many seconds `flush` and `close` wait, and
    `span_timeout` how many an app's span may take to reach Phoenix once it has ended. Trouble is
    reported to the `tracemart.phoenix` log. `mask_secrets` is as the setting of that name.
    """

    def __init__(
        self,
        project: str | None = None,
        *,
        endpoint: str | None = None,
        model: str | None = None,
        timeout: float = 10,
        span_timeout: float = 600,
        mask_secrets: bool = True,
    ) -> None:
        project = project or get_env_project_name()
        self._queue = AnnotationQueue(find_endpoint(endpoint), project, _export_spans)
        self._model, self._timeout, self._span_timeout = model, timeout, span_timeout
        self._mask_secrets = mask_secrets
        self._is_in_use = False

    def log(
        self,
        comparison: Comparison,
        *,
        question: str | None = None,
        span: trace.Span | None = None,
        new_span: bool = False,
    ) -> str:
        """Annotate `span`, else the current span, else a new one. Return its trace's id.

        An answers file that has this id as `trace_id` is later pushed onto the same annotations.
        """
        now = datetime.now(UTC)
        answer = comparison.as_dict() | {
            "is_correct": comparison.gaia_correct,
            "unscored_reason": comparison.error,
            "question": None if question is None else str(question),
            "model": self._model,
            "started_at": now,
        }
        answer = _masked(answer) if self._mask_secrets else answer
        tree = Tree([answer_node(answer)], salt=secrets.token_hex(16))
        trace_id, span_id = tree.trace_id, tree.root_id
        span = trace.INVALID_SPAN if new_span else span or trace.get_current_span()
        context = span.get_span_context()
        if context.is_valid and context.trace_flags.sampled:
            trace_id, span_id = f"{context.trace_id:032x}", f"{context.span_id:016x}"
        identifier = answer_identifier(trace_id, comparison.task_id)
        rows = [annotation(span_id, identifier, each) for each in evaluations.of_answer(answer)]
        entry = QueuedAnnotations(tree.spans(now)[0], rows, span.is_recording, self._span_timeout)
        self._queue.put(entry)
        if not self._is_in_use:
            self._is_in_use = True
            atexit.register(self.close)
        return trace_id

    def flush(self, timeout: float | None = None) -> bool:
        """Wait up to the timeout, and return whether Phoenix has stored all that was logged."""
        return self._queue.flush(self._timeout if timeout is None else timeout)

    def close(self) -> bool:
        """Flush, then give up on the rest with a warning. Also called when the program ends."""
        atexit.unregister(self.close)
        self._is_in_use = False
        is_stored = self.flush()
        self._queue.abandon()
        return is_stored

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _masked(answer: dict[str, Any]) -> dict[str, Any]:
    texts = {name: value for name, value in answer.items() if isinstance(value, str)}
    return answer | dict(zip(texts, mask_texts(list(texts.values()), mask_key()), strict=True))


def _export_spans() -> None:
    """Flush the app's span exporter, since Phoenix must have a span before its annotations."""
    if export := getattr(trace.get_tracer_provider(), "force_flush", None):
        export()
