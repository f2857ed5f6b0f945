"""Parse tool calls that a model wrote in its text, in the forms that agents' prompts ask for."""

import json
import re

from ...decode.values import JSON_DECODER, as_label, as_text
from .fields import as_object, first, objects_in
from .messages import Call

_FUNCTION = re.compile(r"<function=([\w.-]{1,100})>")
_PARAMETER = re.compile(r"([\w.-]{1,100})>(.*)</parameter>", re.DOTALL)
_KEYSTROKES = re.compile(r"<keystrokes\b[^<>]*>")
_ACTION = re.compile(r"^Action(?: \d+)?:\s*+(?:```(?:json)?\s*+)?(?=\S)", re.MULTILINE)
_ACTION_INPUT = re.compile(r"^Action(?: \d+)? Input(?: \d+)?:", re.MULTILINE)
_WITH_BRACKETS = re.compile(r"([\w.-]+)[\[(](.*)[\])]", re.DOTALL)
_CODE = re.compile(r"^Code:\s*+```\w*+(.*?)(?:```|\Z)|<code>(.*?)(?:</code>|\Z)", re.M | re.S)
# Terminus answers a reply that it can't parse with this, and runs none of its commands.
TERMINUS_COMPLAINT = "Previous response had parsing errors"
_NO_TOOLS = ("finish", "final answer", "none", "n/a")


def shell_call(command: object, name: str = "bash", call_id: str | None = None) -> Call:
    return Call(name, json.dumps({"command": command}, ensure_ascii=False), call_id)


def written_calls(text: str) -> list[Call]:
    """Return the calls in OpenHands' `<function=…>` tags, or Terminus's JSON or XML keystrokes."""
    _, *pieces = _FUNCTION.split(text)
    calls = [
        Call(name, _arguments(body)) for name, body in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    typed = [piece.partition("</keystrokes>")[0] for piece in _KEYSTROKES.split(text)[1:]]
    return calls or [
        shell_call(keys, "bash_command") for keys in typed or _keystrokes_in_json(text)
    ]


def react_calls(text: str) -> list[Call]:
    """Return the calls of a ReAct step: each `Action:` with its input, or else a block of code."""
    calls = [_react_call(action.strip()) for action in _ACTION.split(text)[1:]]
    if not calls and (code := _CODE.search(text)):
        return [Call("python_interpreter", (code[1] or code[2] or "").strip())]
    return [call for call in calls if call.name.lower() not in _NO_TOOLS]


def _react_call(action: str) -> Call:
    if action.startswith("{"):
        try:
            blob = as_object(JSON_DECODER.raw_decode(action)[0])
        except (ValueError, RecursionError):
            blob = {}
        name = as_label(first(blob, "action", "name")) or ""
        return Call(name, as_text(first(blob, "action_input", "arguments")))
    head, *given = _ACTION_INPUT.split(action, maxsplit=1)
    name = head.partition("\n")[0].strip()
    if not given and (found := _WITH_BRACKETS.fullmatch(head) or _WITH_BRACKETS.fullmatch(name)):
        return Call(found[1], found[2])
    return Call(name, given[0].strip() if given else None)


def _arguments(body: str) -> str:
    found = filter(None, map(_PARAMETER.match, body.split("<parameter=")[1:]))
    return json.dumps({match[1]: match[2].strip("\n") for match in found}, ensure_ascii=False)


def _keystrokes_in_json(text: str) -> list[object]:
    try:
        reply = JSON_DECODER.raw_decode(text, text.index("{"))[0] if '"keystrokes"' in text else {}
    except (ValueError, RecursionError):
        return []
    return [command.get("keystrokes") for command in objects_in(as_object(reply).get("commands"))]
