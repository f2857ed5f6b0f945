"""Parse tool calls that a model wrote in its text, in the forms that coding agents ask for."""

import json
import re

from ...decode.values import JSON_DECODER
from .fields import as_object, objects_in
from .messages import Call

_FUNCTION = re.compile(r"<function=([\w.-]{1,100})>")
_PARAMETER = re.compile(r"([\w.-]{1,100})>(.*)</parameter>", re.DOTALL)
_KEYSTROKES = re.compile(r"<keystrokes\b[^<>]*>")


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


def _arguments(body: str) -> str:
    found = filter(None, map(_PARAMETER.match, body.split("<parameter=")[1:]))
    return json.dumps({match[1]: match[2].strip("\n") for match in found}, ensure_ascii=False)


def _keystrokes_in_json(text: str) -> list[object]:
    try:
        reply = JSON_DECODER.raw_decode(text, text.index("{"))[0] if '"keystrokes"' in text else {}
    except (ValueError, RecursionError):
        return []
    return [command.get("keystrokes") for command in objects_in(as_object(reply).get("commands"))]
