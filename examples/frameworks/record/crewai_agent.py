"""A CrewAI agent that checks a candidate with three tools, in different orders."""

import logging

from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool
from openinference.instrumentation.crewai import CrewAIInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor
from scripted_model import API_KEY, MODEL, Call, Script

CANDIDATE = "C-17"

RESUME = Call("parse_resume", {"candidate": CANDIDATE})
REFERENCES = Call("check_references", {"candidate": CANDIDATE})
SCORE = Call("score_candidate", {"candidate": CANDIDATE})
SCORE_UNKNOWN = Call("score_candidate", {"candidate": "17"})
ANSWER = f"Invite {CANDIDATE} to an interview."

SCENARIOS: dict[str, Script] = {
    "resume_references_score": [[RESUME], [REFERENCES], [SCORE], ANSWER],
    "resume_score_references": [[RESUME], [SCORE], [REFERENCES], ANSWER],
    "references_resume_score": [[REFERENCES], [RESUME], [SCORE], ANSWER],
    "score_references_resume": [[SCORE], [REFERENCES], [RESUME], ANSWER],
    "failure_retry": [[RESUME], [REFERENCES], [SCORE_UNKNOWN], [SCORE], ANSWER],
}


def parse_resume(candidate: str) -> str:
    """Summarise a candidate's resume."""
    return f"{candidate} has five years of SQL and Python."


def check_references(candidate: str) -> str:
    """Check a candidate's references."""
    return f"{candidate} has two good references."


def score_candidate(candidate: str) -> str:
    """Score a candidate's test out of 10."""
    if candidate != CANDIDATE:
        raise ValueError(f"no candidate has the id {candidate}")
    return "8"


def instrument() -> None:
    # It warns on every request that it has no tokenizer for the model.
    logging.getLogger("crewai.llms.base_llm").setLevel(logging.ERROR)
    CrewAIInstrumentor().instrument()
    OpenAIInstrumentor().instrument()  # CrewAI's instrumentor leaves LLM spans to the client's


def run(base_url: str) -> None:
    evaluator = Agent(
        role="Candidate Evaluator",
        goal="Decide whom to interview.",
        backstory="You screen candidates.",
        llm=LLM(model=MODEL, provider="openai", base_url=base_url, api_key=API_KEY),
        tools=[tool(function) for function in (parse_resume, check_references, score_candidate)],
    )
    task = Task(
        description=f"Evaluate candidate {CANDIDATE}.",
        expected_output="A recommendation.",
        agent=evaluator,
    )
    Crew(agents=[evaluator], tasks=[task], tracing=False).kickoff()
