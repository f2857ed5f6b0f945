"""Turn the `intermediate_steps` of smolagents and its kin, LangChain or ReAct into messages."""

import ast
import re
import warnings
from collections.abc import Iterator

from ...decode.values import as_text, as_time
from ...rows import Session
from ..toolkit.content import rendered
from ..toolkit.endings import note_if_agent_never_ran
from ..toolkit.errors import MALFORMED_CALL
from ..toolkit.fields import Object, as_list, as_object, dig, find, objects_in, unpacked
from ..toolkit.times import may_differ_by_zone, set_times
from ..toolkit.written_calls import react_calls

STEPS = "intermediate_steps"

_STEP_KEYS = {
    *("llm_output", "model_output", "tool_call", "tool_calls", "tool_input", "plan", "task"),
    *("system_prompt", "role", "step_number"),
}
_UNKNOWN_CALL = {"name": "(unknown tool)", "arguments": {}}
_LISTED_CALLS = "Calling tools:\n"
_WRITTEN_CALL = re.compile(r"\[STEP \d+ TOOL CALL\]: ")
_RESULT = re.compile(
    r"(?:Call id: (\S+)\n|\[OUTPUT OF STEP \d+\] (?:-> )?)?(?:(Error)|Observation):\s?"
)
_STEP_LIMIT = re.compile(r"Reached max (steps|iterations)")
_NO_REPLY = re.compile(r"Error (?:in|while) generating\b")
_UNPARSED = re.compile(
    r"Error in code parsing|Error while parsing tool call|Could not parse the given action"
    r"|(?:Error: )?No '.{1,20}' token provided"
)
_MODEL_ERRORS = ("AgentGenerationError", "AgentParsingError")
# Under these keys, only text with ReAct's labels is taken for steps.
_TEXT_KEYS = ("steps", "trajectory")
_LABEL = re.compile(r"^(Thought|Action|Observation|Question|Task|Final Answer)(?: \d+)?:", re.M)
_BROKEN_OBJECT = re.compile(r"""\s*(?:\{\s*["']|[A-Z]\w*\(\w+=)""")
# Strings come first, so that what looks like an enum or an object inside one is left alone.
_NOT_PYTHON = re.compile(
    r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|<[\w.]+: ('[\w -]*'|\d+)>|<[\w.]+ [^<>]*>"""
)


def as_chat_record(record: Object) -> Object:
    """Return a record of steps with `messages`, and its other facts under a chat's keys."""
    key = STEPS if STEPS in record else next(filter(record.get, _TEXT_KEYS), None)
    if key is None:
        return record
    value = unpacked(record[key])
    if key == STEPS and isinstance(value, str) and value.lstrip().startswith("["):
        value = _value_in_repr(value)
    written = [value] if isinstance(value, str) and _LABEL.search(value) else as_list(value)
    if key != STEPS and not any(isinstance(step, str) and _LABEL.match(step) for step in written):
        return record
    steps = list(map(_step, written))
    if written and not any(_is_text(step) or as_object(step).keys() & _STEP_KEYS for step in steps):
        return record
    messages = _with_calls_joined([message for step in steps for message in _messages(step)])
    has_hit_limit = (
        record.get("iteration_limit_exceeded") is True
        or any(_STEP_LIMIT.search(as_text(dig(step, "error")) or "") for step in steps[-1:])
        or any(_STEP_LIMIT.search(str(message.get("content"))[:60]) for message in messages[-1:])
    )
    facts = {
        "messages": messages,
        "usage": record.get("token_counts"),
        "error": record.get("agent_error"),
        "has_hit_limit": has_hit_limit,
    }
    known = {key: value for key, value in facts.items() if value or key == "messages"}
    return {STEPS: None} | known | record


def set_ending(session: Session, record: Object) -> None:
    start, end = record.get("start_time"), record.get("end_time")
    for root in session.spans[:1]:
        set_times(root, as_time(start), None if may_differ_by_zone(start, end) else as_time(end))
    if record.get("has_hit_limit"):
        session.end_reason = "step_limit"
    elif session.spans:
        session.end_reason = session.end_reason or "completed"
    if any(span.kind == "LLM" for span in session.spans):
        note_if_agent_never_ran(session)


def _step(written: object) -> object:
    """Return a step as an object, if it is a repr of one, or LangChain's action with its result."""
    match step := _value_in_repr(written) if isinstance(written, str) else written:
        case [{"kwargs": {"tool": _} as found} | ({"tool": _} as found), observation]:
            action = as_object(found)
            return action | {"llm_output": action.get("log"), "observation": observation}
        case str() if _is_memory_entry(step):
            return {
                "role": "tool-response" if _RESULT.match(step) else "tool-call",
                "content": step,
            }
    return step if isinstance(step, dict) else written


def _is_memory_entry(text: str) -> bool:
    """Return whether a text is a call or a result in the words of an agent's memory."""
    is_result = _RESULT.match(text) and not text.startswith("Observation")
    return bool(is_result or text.startswith(_LISTED_CALLS) or _WRITTEN_CALL.match(text))


def _is_text(step: object) -> bool:
    return isinstance(step, str) and not _BROKEN_OBJECT.match(step)


def _messages(step: object) -> Iterator[Object]:
    if isinstance(step, str) and _is_text(step):
        yield from _from_text(step)
    elif not isinstance(step, dict):
        yield {"content": step}  # it is reported as no message
    elif "role" in step:
        yield _from_memory(step)
    elif "plan" in step:
        yield {"role": "assistant", "content": step["plan"], "usage": step.get("token_usage")}
    elif step.keys() & {"task", "system_prompt"}:
        said = (("system", step.get("system_prompt")), ("user", step.get("task")))
        yield from ({"role": role, "content": text} for role, text in said if text)
    elif "output" not in step:
        yield from _action(step)


def _from_text(text: str) -> Iterator[Object]:
    """Yield the messages of a step that is text: ReAct's labels divide it, if it has any."""
    pieces: list[tuple[str, str]] = []
    role, start = "assistant", 0
    for label in _LABEL.finditer(text):
        speaker = {"Observation": "tool", "Question": "user", "Task": "user"}.get(label[1])
        if speaker or role != "assistant":
            pieces.append((role, text[start : label.start()].strip()))
            role, start = speaker or "assistant", label.end() if speaker else label.start()
    for speaker, said in [*pieces, (role, text[start:].strip())]:
        if speaker == "assistant" and said:
            calls = [{"name": c.name, "arguments": c.arguments} for c in react_calls(said)]
            is_thought = said.startswith("Thought") and "\nFinal Answer:" not in said
            yield {
                "role": speaker,
                "content": said,
                "tool_calls": calls,
                "is_thought": is_thought,
                "ends_thought": said.startswith(("Action", "Code:", "Final Answer:")),
            }
        elif said or speaker == "tool":
            yield {"role": speaker, "content": said}


def _model_failure(message: str, error_type: object = None) -> Object | None:
    """Return the error if it says that the model gave no reply, or one that can't be parsed."""
    if error_type in _MODEL_ERRORS or _NO_REPLY.match(message):
        return {"type": error_type, "message": message}
    return {"type": MALFORMED_CALL, "message": message} if _UNPARSED.match(message) else None


def _action(step: Object) -> Iterator[Object]:
    listed = objects_in(step.get("tool_calls") or dig(step, "model_output_message.tool_calls"))
    listed = listed or objects_in([step.get("tool_call")])
    if not listed and "tool" in step:
        listed = [step]
    calls = list(map(_call, listed))
    error = step.get("error")
    said = find(step, "llm_output", "model_output")
    message, kind = find(error, "message") or error, find(error, "type", "error_type")
    failure, model_failure = {"type": kind, "message": message}, None
    if _STEP_LIMIT.search(as_text(error) or ""):
        said, error = find(step, "final_answer", "action_output"), None
        model_failure = _model_failure(as_text(said) or "")
    elif error and not calls:
        model_failure = _model_failure(as_text(message) or "", kind)
        if not (model_failure or said or kind):  # nothing shows that the model replied
            model_failure = failure
        calls = [] if model_failure else [_UNKNOWN_CALL]
    yield {
        "role": "assistant",
        "content": said,
        "tool_calls": calls,
        "usage": step.get("token_usage"),
        "error": model_failure,
    }
    seen = find(step, "observation", "observations", "tool_output", "final_answer")
    if calls and (error or seen is not None):
        yield {"role": "tool", "content": as_text(seen), "error": failure if error else None}


def _call(fields: Object) -> Object:
    # A placeholder is passed on, since a call without arguments is another thing.
    keys = ("function.arguments", "arguments", "tool_arguments", "tool_input")
    given = (dig(fields, key) for key in keys)
    return {
        "id": fields.get("id"),
        "name": find(fields, "function.name", "name", "tool_name", "tool"),
        "arguments": next((value for value in given if value is not None), None),
    }


def _from_memory(message: Object) -> Object:
    """Convert a message of an agent's memory, which has its calls and their results as text."""
    role = str(message["role"]).lower().rpartition(".")[2].replace("_", "-")
    text = rendered(message.get("content"))
    if text.startswith(_LISTED_CALLS) or _WRITTEN_CALL.match(text):
        listed = unpacked(_WRITTEN_CALL.sub("", text.removeprefix(_LISTED_CALLS), count=1))
        calls = objects_in(listed if isinstance(listed, list) else [listed])
        unread = text if isinstance(listed, str) else None
        return {
            "role": "assistant",
            "tool_calls": unread or list(map(_call, calls)),
            "is_only_calls": True,
        }
    if role == "tool-response" and (result := _RESULT.match(text)):
        content = text[result.end() :]
        return {
            "role": "tool",
            "tool_call_id": result[1],
            "content": content,
            "is_error": True if result[2] else None,
            "model_failure": _model_failure(content) if result[2] and not result[1] else None,
        }
    return {"role": role, "content": text}


def _with_calls_joined(messages: list[Object]) -> list[Object]:
    """Join what a memory lists apart: a reply and its calls, and several results of one call."""
    joined: list[Object] = []
    for message in messages:
        last = joined[-1] if joined else {}
        is_open = last.get("role") == "assistant" and not last.get("tool_calls")
        if is_open and message.get("is_only_calls"):
            last["tool_calls"] = message["tool_calls"]
        elif is_open and last.get("is_thought") and message.get("ends_thought"):
            last |= message | {"content": f"{last['content']}\n{message['content']}"}
        elif failure := message.get("model_failure"):
            if is_open and failure["type"] == MALFORMED_CALL:
                last["error"] = failure
            else:
                joined.append({"role": "assistant", "error": failure})
            joined.append({"role": "user", "content": message["content"]})
        elif message.get("role") == last.get("role") == "tool":
            last["content"] = f"{last['content']}\n{message['content']}"
            last["is_error"] = last.get("is_error") or message.get("is_error")
        elif message.get("is_error") and last.get("role") == "assistant":
            last["tool_calls"] = last.get("tool_calls") or [_UNKNOWN_CALL]
            joined.append(message)
        elif message.get("role") == "tool" and not last.get("tool_calls"):
            joined.append(message | {"role": "user"})
        else:
            joined.append(message)
    return joined


def _value_in_repr(text: str) -> object:
    """Return the fields of a repr such as `Step(number=1)`, a list of those, or else the text."""
    source = _NOT_PYTHON.sub(lambda found: found[1] or found[2] or "None", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = _value_of_node(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return text
    return value if isinstance(value, dict | list) else text


def _value_of_node(node: ast.expr | None) -> object:
    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return value
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return list(map(_value_of_node, items))
        case ast.Dict(keys=keys, values=values):
            return {
                str(_value_of_node(key)): _value_of_node(item)
                for key, item in zip(keys, values, strict=True)
            }
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords):
            fields = {str(keyword.arg): _value_of_node(keyword.value) for keyword in keywords}
            # A call with positional arguments is taken for an exception.
            return {"type": name, "message": _value_of_node(arguments[0])} if arguments else fields
    return None
