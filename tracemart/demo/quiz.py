"""A question-answering benchmark: ground truth, answer files, and traces that carry answers."""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from random import Random

from .otlp_trace import Attributes, Trace
from .questions import Question, answer, make_question

_FIRST_DAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
_TRACED_MODELS = {"kestrel-v1": 0.76, "kestrel-v2": 0.88}
_TOOL_ERRORS = {
    "web_search": ("TimeoutError", "no reply in 10 s"),
    "pdf_reader": ("ValueError", "the page has no text layer"),
    "calculator": ("SyntaxError", "unexpected 'km'"),
}


def files(random: Random, tasks: int) -> Iterator[tuple[str, str]]:
    questions = [make_question(random, number) for number in range(1, tasks + 1)]
    yield "quiz/metadata.jsonl", _lines(map(_truth_row, questions))
    easier = [question for question in questions if question.level < 3 and random.random() < 0.75]
    heron = ({"task_id": q.task_id, "model_answer": answer(random, q, 0.97)} for q in easier)
    yield "quiz/answers/heron.jsonl", _lines(heron)
    wren = (
        {"task_id": q.task_id, "trial": trial, "model_answer": answer(random, q, 0.76, 0.4)}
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
    given = answer(random, question, skill)
    trouble = 0.08 if given == question.truth else 0.4
    trace = Trace(random, start)

    def think(reply: Attributes) -> None:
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
            think({f"{function}.name": tool, f"{function}.arguments": arguments["input.value"]})
            error = _TOOL_ERRORS[tool] if random.random() < trouble else None
            is_timeout = error and tool == "web_search"
            result = arguments | ({} if error else {"output.value": "A synthetic result."})
            trace.call("TOOL", tool, 10 if is_timeout else random.uniform(0.2, 2), result, error)
            if not error:
                break
    think({"content": given})
    outcome = {"task_id": question.task_id, "input.value": question.text, "output.value": given}
    return trace.export("quiz", "researcher", outcome)
