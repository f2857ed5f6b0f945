"""An OpenAI-compatible chat server on 127.0.0.1 that replies from a script."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, NamedTuple

MODEL = "scripted-model"
API_KEY = "unused"  # the clients insist on one
CHARACTERS_PER_TOKEN = 4


class Call(NamedTuple):
    tool: str
    arguments: dict[str, str]


Reply = str | Sequence[Call]
"""A text answer, or the tool calls that the model asks for at once."""

Script = Sequence[Reply]


@contextmanager
def serve(script: Script) -> Iterator[str]:
    """Yield the server's base URL. Fail unless the agent asks for exactly the scripted replies."""
    requests = 0

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            nonlocal requests
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests += 1
            if requests > len(script):
                self.send_error(400, "The script has no more replies")
                return
            body = json.dumps(_completion(request, script[requests - 1], requests)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
    if requests != len(script):
        raise RuntimeError(f"The agent made {requests} requests for {len(script)} replies")


def _completion(request: dict[str, Any], reply: Reply, turn: int) -> dict[str, Any]:
    message = _message(reply, turn)
    prompt_tokens = _tokens(request["messages"])
    completion_tokens = _tokens(message)
    finish_reason = "stop" if isinstance(reply, str) else "tool_calls"
    return {
        "id": f"chatcmpl-{turn}",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens + completion_tokens,
        },
    }


def _message(reply: Reply, turn: int) -> dict[str, Any]:
    if isinstance(reply, str):
        return {"role": "assistant", "content": reply}
    tool_calls = [
        {
            "id": f"call_{turn}_{position}",
            "type": "function",
            "function": {"name": call.tool, "arguments": json.dumps(call.arguments)},
        }
        for position, call in enumerate(reply, start=1)
    ]
    return {"role": "assistant", "content": None, "tool_calls": tool_calls}


def _tokens(value: object) -> int:
    return len(json.dumps(value)) // CHARACTERS_PER_TOKEN
