"""Read OpenHands' metrics, which list each call's tokens and cost apart from its events."""

from ...decode.values import as_float, as_int, as_label
from ...rows import Span
from ..toolkit.fields import Object, as_object, objects_in
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage import Usage, whole_usage

_NO_EVENT = "No event shows this call. It may have condensed the history, or been malformed."


def add_metrics(
    timeline: Timeline, replies: list[tuple[str | None, Span]], metrics: list[Object]
) -> None:
    """Give the replies their usage. `metrics` has an object a role, such as agent or condenser."""
    # Before the SDK, a reply in plain words had no id, so such replies go by their order.
    unnamed = [span for reply_id, span in replies if not reply_id and not span.total_tokens]
    by_id = dict(replies)
    for used in metrics:
        calls = objects_in(used.get("token_usages")) or objects_in(used.get("response_latencies"))
        costs = [cost.get("cost") for cost in objects_in(used.get("costs"))]
        for place, call in enumerate(calls):
            span = by_id.get(as_label(call.get("response_id")) or "") or (
                unnamed and unnamed.pop(0)
            )
            if not span:
                span = timeline.add_reply(reply_of(None), model=as_label(call.get("model")))
                span.annotations = _NO_EVENT
            if _tokens(call):
                timeline.set_usage(span, _usage(call))
            if len(costs) == len(calls):
                span.cost_usd = as_float(costs[place])
    tokens = sum(_tokens(as_object(used.get("accumulated_token_usage"))) for used in metrics)
    cost = sum(as_float(used.get("accumulated_cost")) or 0 for used in metrics)
    set_stated_usage(timeline.session, Usage(total=tokens or None, cost_usd=cost))


def _tokens(usage: Object) -> int:
    return sum(as_int(usage.get(key)) or 0 for key in ("prompt_tokens", "completion_tokens"))


def _usage(call: Object) -> Object:
    return whole_usage(
        call.get("prompt_tokens"),
        call.get("completion_tokens"),
        call.get("cache_read_tokens"),
        cache_creation_input_tokens=call.get("cache_write_tokens"),
        reasoning_tokens=call.get("reasoning_tokens"),
        total_tokens=_tokens(call),
    )
