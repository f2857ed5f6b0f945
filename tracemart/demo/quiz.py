"""The demo's quiz: made-up questions, ground truth, answer files, and traces with answers."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random

Attributes = Mapping[str, object]

_TOWNS = ("Aldmere", "Brindlewick", "Carrow", "Dunhollow", "Eskby", "Fenmarsh", "Glimmerton")
_CROPS = ("barley", "flax", "hops", "lentils", "oats", "rye")
_FIRST_DAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
_TRACED_MODELS = {"kestrel-v1": 0.76, "kestrel-v2": 0.88}
_TOOL_ERRORS = {
    "web_search": ("TimeoutError", "no reply in 10 s"),
    "pdf_reader": ("ValueError", "the page has no text layer"),
    "calculator": ("SyntaxError", "unexpected 'km'"),
}


@dataclass(frozen=True)
class Question:
    task_id: str
    level: int
    text: str
    tools: tuple[str, ...]
    truth: str
    wrong: str
    almost: str


def files(random: Random, tasks: int) -> Iterator[tuple[str, str]]:
    questions = [_make_question(random, number) for number in range(1, tasks + 1)]
    yield "quiz/metadata.jsonl", _lines(map(_truth_row, questions))
    easier = [question for question in questions if question.level < 3 and random.random() < 0.75]
    heron = ({"task_id": q.task_id, "model_answer": _answer(random, q, 0.97)} for q in easier)
    yield "quiz/answers/heron.jsonl", _lines(heron)
    wren = (
        {"task_id": q.task_id, "trial": trial, "model_answer": _answer(random, q, 0.76, 0.4)}
        for trial in (1, 2, 3)
        for q in questions
    )
    yield "quiz/answers/wren-mini.jsonl", _lines(wren)
    for week, (model, skill) in enumerate(_TRACED_MODELS.items()):
        first_day = _FIRST_DAY + timedelta(weeks=week)
        exports = (
            _trace(random, q, model, skill, first_day + timedelta(days=3 * n // tasks, minutes=n))
            for n, q in enumerate(questions)
        )
        yield f"quiz/traces/{model}/spans.jsonl", _lines(exports)


def _make_question(random: Random, number: int) -> Question:
    town, other = random.sample(_TOWNS, 2)
    year, amount = random.randint(1850, 1990), random.randint(12, 480)
    crops = sorted(random.sample(_CROPS, 3))
    task_id, level = f"quiz-{number:03}", number % 3 + 1
    kind = random.randrange(3)
    if kind == 0:
        text = f"How many kilometres of canal linked {town} and {other} in {year}?"
        answers = str(amount), str(amount + random.randint(3, 40)), f"{amount} km"
        return Question(task_id, level, text, ("web_search", "calculator"), *answers)
    if kind == 1:
        text = f"Which town won the river regatta of {year}?"
        return Question(task_id, level, text, ("web_search",), town, other, town[:-1])
    text = f"In alphabetical order, which crops does the {year} ledger of {town} list?"
    answers = ", ".join(crops), "millet, peas", ", ".join(reversed(crops))
    return Question(task_id, level, text, ("web_search", "pdf_reader"), *answers)


def _answer(
    random: Random, question: Question, skill: float, chattiness: float = 0.0
) -> str | None:
    if random.random() < skill - 0.17 * (question.level - 1):
        wrappings = (f"FINAL ANSWER: {question.truth}", f"I found that it is {question.truth}.")
        return random.choice(wrappings) if random.random() < chattiness else question.truth
    return random.choices([question.wrong, question.almost, None], [12, 5, 1])[0]


def _lines(rows: Iterable[object]) -> str:
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def _truth_row(question: Question) -> dict[str, object]:
    tools = (f"{n}. {tool.replace('_', ' ')}" for n, tool in enumerate(question.tools, 1))
    return {
        "task_id": question.task_id,
        "Question": question.text,
        "Level": question.level,
        "Final answer": question.truth,
        "file_name": "",
        "Annotator Metadata": {"Tools": "\n".join(tools)},
    }


def _trace(random: Random, question: Question, model: str, skill: float, start: datetime) -> object:
    given = _answer(random, question, skill)
    error_rate = 0.08 if given == question.truth else 0.4
    trace = _Trace(random, start)

    def call_llm(reply: Attributes) -> None:
        attributes = {
            "llm.input_messages.0.message.role": "user",
            "llm.input_messages.0.message.content": question.text,
            "llm.output_messages.0.message.role": "assistant",
            **{f"llm.output_messages.0.message.{key}": value for key, value in reply.items()},
            "llm.model_name": model,
            "llm.token_count.prompt": random.randint(400, 2400),
            "llm.token_count.completion": random.randint(30, 320),
        }
        trace.call("LLM", "chat", random.uniform(0.6, 3.5), attributes)

    for tool in question.tools:
        arguments = {"tool.name": tool, "input.value": json.dumps({"query": question.text[:40]})}
        for _ in range(3):
            function = "tool_calls.0.tool_call.function"
            call_llm({f"{function}.name": tool, f"{function}.arguments": arguments["input.value"]})
            error = _TOOL_ERRORS[tool] if random.random() < error_rate else None
            is_timeout = error and tool == "web_search"
            result = arguments | ({} if error else {"output.value": "A synthetic result."})
            trace.call("TOOL", tool, 10 if is_timeout else random.uniform(0.2, 2), result, error)
            if not error:
                break
    call_llm({"content": given})
    outcome = {"task_id": question.task_id, "input.value": question.text, "output.value": given}
    return trace.export("quiz", "researcher", outcome)


class _Trace:
    """An agent span and its calls, written as an OTLP/JSON export."""

    def __init__(self, random: Random, start: datetime) -> None:
        self._random = random
        self._trace_id = f"{random.getrandbits(128):032x}"
        self._root_id = self._new_id()
        self._start = self._now = int(start.timestamp()) * 1000
        self._spans: list[dict[str, object]] = []

    def call(
        self,
        kind: str,
        name: str,
        seconds: float,
        attributes: Attributes,
        error: tuple[str, str] | None = None,
    ) -> None:
        start = self._now + self._random.randint(5, 120)
        self._now = start + round(seconds * 1000)
        span = self._span(self._new_id(), kind, name, start, attributes)
        span["parentSpanId"] = self._root_id
        if error:
            span["status"] = {"code": 2, "message": ": ".join(error)}
        self._spans.append(span)

    def export(self, service: str, agent: str, attributes: Attributes) -> dict[str, object]:
        root = self._span(self._root_id, "AGENT", agent, self._start, attributes)
        resource = {"attributes": _key_values({"service.name": service})}
        scopes = [{"spans": [root, *self._spans]}]
        return {"resourceSpans": [{"resource": resource, "scopeSpans": scopes}]}

    def _new_id(self) -> str:
        return f"{self._random.getrandbits(64):016x}"

    def _span(
        self, span_id: str, kind: str, name: str, start: int, attributes: Attributes
    ) -> dict[str, object]:
        return {
            "traceId": self._trace_id,
            "spanId": span_id,
            "name": name,
            "startTimeUnixNano": f"{start}000000",
            "endTimeUnixNano": f"{self._now}000000",
            "attributes": _key_values({"openinference.span.kind": kind, **attributes}),
        }


def _key_values(attributes: Attributes) -> list[object]:
    return [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in attributes.items()
        if value is not None
    ]
