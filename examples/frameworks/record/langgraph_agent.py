"""A LangGraph agent that makes three searches, batched in every way."""

from langchain_core.messages import BaseMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from openinference.instrumentation.langchain import LangChainInstrumentor
from scripted_model import API_KEY, MODEL, Call, Script

PAGES = {
    "data engineer skills": "SQL, Python and data modelling.",
    "data engineer salary": "Depends on region and seniority.",
    "data engineer demand": "Openings are growing.",
}

SKILLS, SALARY, DEMAND = (Call("web_search", {"query": query}) for query in PAGES)
VAGUE_SEARCH = Call("web_search", {"query": "salary"})
ANSWER = "The role needs SQL, Python and data modelling."

SCENARIOS: dict[str, Script] = {
    "batch_3": [[SKILLS, SALARY, DEMAND], ANSWER],
    "batch_1_2": [[SKILLS], [SALARY, DEMAND], ANSWER],
    "batch_2_1": [[SKILLS, SALARY], [DEMAND], ANSWER],
    "batch_1_1_1": [[SKILLS], [SALARY], [DEMAND], ANSWER],
    "failure_retry": [[SKILLS], [VAGUE_SEARCH], [SALARY, DEMAND], ANSWER],
}


@tool
def web_search(query: str) -> str:
    """Search the web."""
    if query not in PAGES:
        raise TimeoutError("the search took too long")
    return PAGES[query]


def instrument() -> None:
    LangChainInstrumentor().instrument()


def run(base_url: str) -> None:
    model = ChatOpenAI(model=MODEL, base_url=base_url, api_key=API_KEY).bind_tools([web_search])

    def agent(state: MessagesState) -> dict[str, list[BaseMessage]]:
        return {"messages": [model.invoke(state["messages"])]}

    graph = StateGraph(MessagesState)
    graph.add_node("agent", agent)
    graph.add_node("tools", ToolNode([web_search], handle_tool_errors=True))
    graph.add_edge(START, "agent")
    graph.add_conditional_edges("agent", tools_condition)
    graph.add_edge("tools", "agent")
    graph.compile().invoke({"messages": [("user", "Research the role of data engineer.")]})
