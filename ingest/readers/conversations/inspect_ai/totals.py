"""Read the totals in an Inspect log's header."""

from collections.abc import Iterator

from ....decode.values import as_float, as_int, as_label
from ....rows import Measure, Total
from ...toolkit.fields import Object, as_list, as_object, dig, find, objects_in
from ...toolkit.totals import total_of

_RETRIED = "The log keeps only the last model call of an attempt that crashed and was run again."
_UNREAD_SCORES = "Inspect counts a score that is no number as 0, where it is unscored here."
_OTHER_CALLS = "The log may count calls that no sample's events hold, as of samples it didn't keep."


class LogTotals:
    """A log's totals, and what its samples show of why they may differ from ours."""

    def __init__(self, header: Object) -> None:
        self._header = header
        self.tokens_left_out = 0
        self.cost_left_out = 0.0
        self.has_retries = self.has_unread_scores = self.has_partial_scores = False

    def leave_out(self, usage: Object) -> None:
        """Take a scorer's or a simulated user's usage off the total, as it is not the agent's."""
        self.tokens_left_out += as_int(usage.get("total_tokens")) or 0
        self.cost_left_out += as_float(usage.get("total_cost")) or 0.0

    def totals(self, score_name: str | None) -> Iterator[Total]:
        header = self._header
        yield from total_of("sessions", dig(header, "results.total_samples"))
        yield from self._mean_score(score_name)
        usages = list(map(as_object, as_object(dig(header, "stats.model_usage")).values()))
        reason = _RETRIED if self.has_retries else _OTHER_CALLS
        if tokens := sum(as_int(usage.get("total_tokens")) or 0 for usage in usages):
            yield from total_of("total_tokens", tokens - self.tokens_left_out, reason)
        if cost := sum(as_float(usage.get("total_cost")) or 0.0 for usage in usages):
            yield from total_of("cost_usd", cost - self.cost_left_out, reason)

    def _mean_score(self, score_name: str | None) -> Iterator[Total]:
        for result in objects_in(dig(self._header, "results.scores")):
            scorer, name = as_label(result.get("scorer")), as_label(result.get("name"))
            stated = find(result, "metrics.accuracy.value", "metrics.mean.value")
            if score_name == (name if scorer in (name, None) else f"{scorer}.{name}"):
                measure: Measure = "mean_score" if self.has_partial_scores else "success_rate"
                yield from total_of(measure, stated, self._why_mean_differs(result))
                return

    def _why_mean_differs(self, result: Object) -> str | None:
        reducers = as_list(dig(self._header, "eval.config.epochs_reducer"))
        reducer = as_label(result.get("reducer") or (reducers[0] if reducers else None))
        if reducer not in (None, "mean"):
            return (
                f"The log reduces each sample's epochs by '{reducer}', and here every epoch "
                "counts. pass_rates has the chance of a success in any of k epochs."
            )
        return _UNREAD_SCORES if self.has_unread_scores else None
