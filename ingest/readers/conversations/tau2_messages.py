"""Read a tau2-bench simulation's messages: its own list, or the ticks of a voice run."""

from ...rows import Message, Session
from ..toolkit.dialogue import Dialogue
from ..toolkit.fields import Object, as_list, as_object, dig, find, objects_in
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import ROOT_ID

_SIDES = {"user": "user", "agent": "assistant"}


def add_messages(file: SessionFile, session: Session, simulation: Object) -> None:
    if messages := as_list(simulation.get("messages")):
        Dialogue(file, session, map(_with_providers_details, messages))
    else:
        _add_ticks(file, session, objects_in(simulation.get("ticks")))


def _with_providers_details(message: object) -> object:
    """Add the reasoning and token details that stand only in the provider's raw response."""
    if not isinstance(message, dict) or not (raw := as_object(message.get("raw_data"))):
        return message
    reply = as_object(find(raw, "message", "choices.0.message"))
    details = {key: reply.get(key) for key in ("reasoning_content", "thinking_blocks")}
    counts = {key: n for key, n in as_object(raw.get("usage")).items() if key.endswith("details")}
    usage = as_object(message.get("usage"))
    return details | message | {"usage": usage and counts | usage}


def _add_ticks(file: SessionFile, session: Session, ticks: list[Object]) -> None:
    """Add a voice run. Speech has no turns, so it becomes messages, and only calls make spans."""
    entries: list[Object] = []
    speech: list[Message] = []
    speaking: dict[str, Message] = {}
    for tick in ticks:
        for side, role in _SIDES.items():
            if not isinstance(chunk := dig(tick, f"{side}_chunk.content"), str) or not chunk:
                speaking.pop(side, None)
            elif side in speaking:
                speaking[side].content = f"{speaking[side].content}{chunk}"
            else:
                speaking[side] = Message(role, chunk, given_to=ROOT_ID, message_index=len(entries))
                speech.append(speaking[side])
            if calls := tick.get(f"{side}_tool_calls") or dig(tick, f"{side}_chunk.tool_calls"):
                entries.append({"role": role, "tool_calls": calls})
            entries += (r | {"role": "tool"} for r in objects_in(tick.get(f"{side}_tool_results")))
    dialogue = Dialogue(file, session, entries)
    if ticks and not entries:
        session.spans = [dialogue.agent]
    session.messages = sorted([*speech, *session.messages], key=lambda m: m.message_index or 0)
    for index, message in enumerate(session.messages):
        message.message_index = index
