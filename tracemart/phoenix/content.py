"""Convert a session's messages, inputs and outputs to OpenInference span attributes."""

from collections import defaultdict

from tracemart.warehouse.reader import Row

from .values import Json


def content_attributes(spans: list[Row], messages: list[Row]) -> dict[str, Json]:
    """Return attributes by span id. An LLM span's input is the messages since the last reply."""
    attributes: dict[str, Json] = defaultdict(dict)
    for span in spans:
        texts = {"input.value": span["input"], "output.value": span["output"]}
        attributes[span["span_id"]] = {key: text for key, text in texts.items() if text}
    unanswered: list[Row] = []
    replies: dict[str, list[Row]] = defaultdict(list)
    for message in messages:
        span_id = message["span_id"]
        if span_id and message["role"] == "assistant":
            attributes[span_id] |= _message_attributes("llm.input_messages", unanswered)
            replies[span_id].append(message)
            unanswered = []
        else:
            unanswered.append(message)
            if span_id:
                attributes[span_id]["output.value"] = message["content"]
    for span_id, reply in replies.items():
        attributes[span_id] |= _message_attributes("llm.output_messages", reply)
    return attributes


def _message_attributes(key: str, messages: list[Row]) -> Json:
    attributes = {}
    for number, message in enumerate(messages):
        text = "\n".join(filter(None, (message["content"], message["tool_calls"])))
        attributes[f"{key}.{number}.message.role"] = message["role"]
        attributes[f"{key}.{number}.message.content"] = text
    return attributes
