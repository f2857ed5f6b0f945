"""What an answers file says of its own results, and what it holds that isn't read."""

from collections.abc import Iterator

from ...rows import Measure, Problem, Recurrence, Row
from ...source import Source
from ..toolkit.fields import Object, as_object, fields_of, first, objects_in, unpacked
from ..toolkit.totals import total_of
from ..toolkit.usage import token_key_in
from .layout import Layout

_ROWS_SAMPLED = 50
_STEP_KEYS = ("intermediatesteps", "steps", "trajectory", "toolcalls")
_TOTAL_KEYS: dict[Measure, tuple[str, ...]] = {
    "accuracy": ("accuracy",),
    "correct": ("correct", "numcorrect", "correctcount", "correctanswers"),
    "answers": ("total", "totaltasks", "totalquestions", "numsamples"),
}


def stated_totals(source: Source, layout: Layout) -> Iterator[Row]:
    """From the object that holds the list of answers, or from its summary."""
    if len(source.records) != 1 or layout.is_single_object:
        return
    envelope = fields_of(source.records[0].value)
    if layout.keys["answer"][:1] and layout.keys["answer"][0] in envelope:
        return
    fields: Object = fields_of(first(envelope, "summary", "metrics", "stats")) | envelope
    for measure, keys in _TOTAL_KEYS.items():
        yield from total_of(measure, first(fields, *keys))


def unread_data_warnings(layout: Layout) -> Iterator[Problem]:
    for line, record in layout.records[: max(_ROWS_SAMPLED - layout.part.records_before, 0)]:
        row = as_object(record)
        steps = next((key for key in _STEP_KEYS if objects_in(unpacked(row.get(key)))), None)
        if key := steps or token_key_in(row):
            what = "steps" if steps else "token counts"
            message = (
                f"The rows hold {what} under '{key}', which aren't read: only the answers are "
                "scored. For calls, errors and tokens, give each row a list of 'messages'."
            )
            yield Problem(message, line, "warning", Recurrence("passed over"))
            return
