"""An AutoGen agent that calls three tools, with and without an LLM call between them."""

import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_core.models import ModelInfo
from autogen_ext.models.openai import OpenAIChatCompletionClient
from openinference.instrumentation.autogen_agentchat import AutogenAgentChatInstrumentor
from opentelemetry import trace
from scripted_model import API_KEY, MODEL, Call, Script

CANDIDATE = "C-17"
MODEL_INFO = ModelInfo(
    family="unknown",
    function_calling=True,
    json_output=False,
    structured_output=False,
    vision=False,
)

CALENDAR = Call("check_calendar", {"day": "Monday"})
DRAFT = Call("draft_invitation", {"candidate": CANDIDATE})
SEND = Call("send_email", {"candidate": CANDIDATE})
SEND_UNKNOWN = Call("send_email", {"candidate": "17"})
ANSWER = "The invitation is sent."

SCENARIOS: dict[str, Script] = {
    "no_llm_between": [[CALENDAR, DRAFT, SEND], ANSWER],
    "llm_after_first": [[CALENDAR], [DRAFT, SEND], ANSWER],
    "llm_after_second": [[CALENDAR, DRAFT], [SEND], ANSWER],
    "llm_after_each": [[CALENDAR], [DRAFT], [SEND], ANSWER],
    "failure_retry": [[CALENDAR, DRAFT, SEND_UNKNOWN], [SEND], ANSWER],
}


async def check_calendar(day: str) -> str:
    """Find a free hour on a day."""
    return f"{day} at 10:00 is free."


async def draft_invitation(candidate: str) -> str:
    """Draft an interview invitation."""
    return f"Drafted an invitation for {candidate}."


async def send_email(candidate: str) -> str:
    """Send a candidate their invitation."""
    if candidate != CANDIDATE:
        raise ValueError(f"no candidate has the id {candidate}")
    return "Sent."


def instrument() -> None:
    AutogenAgentChatInstrumentor().instrument()


def run(base_url: str) -> None:
    # Without a span around them, creating the agent and running it are two separate traces.
    with trace.get_tracer(__name__).start_as_current_span("arrange_interview"):
        asyncio.run(_run(base_url))


async def _run(base_url: str) -> None:
    client = OpenAIChatCompletionClient(
        model=MODEL, base_url=base_url, api_key=API_KEY, model_info=MODEL_INFO
    )
    coordinator = AssistantAgent(
        "coordinator",
        model_client=client,
        tools=[check_calendar, draft_invitation, send_email],
        system_message="You arrange interviews.",
        max_tool_iterations=5,
    )
    try:
        await coordinator.run(task=f"Invite candidate {CANDIDATE} to an interview on Monday.")
    finally:
        await client.close()
