"""Synthetic sessions of about 30 spans, most with a path of their own, and their reference."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

MODELS = ("kestrel-v1", "kestrel-v2", "wren-mini", "heron")
PRICING = ["Tool: price_flight", "Tool: price_hotel"]
CHECKS = ["Tool: check_visa", "Tool: check_weather", "Tool: check_budget"]
SEARCH = "Tool: search_flights"
TURN = ["AGENT: scout", "LLM: *", "Chain: tools"]


def listed(searches: int) -> list[str]:
    return [
        *("SPAN: plan_trip", "SPAN: scouting", "Chain: LangGraph", *TURN, *[SEARCH] * searches),
        *("AGENT: scout", "LLM: *", "SPAN: pricing", "Chain: Crew_*.kickoff", "AGENT: pricer"),
        *("LLM: *", PRICING[0], "LLM: *", PRICING[1], "LLM: *"),
        *("SPAN: checking", "AGENT: checker", "LLM: *", *CHECKS, "LLM: *"),
    ]


# (4 + 7 groupings) × 2! × 3! orders × 4 insertions = 528 variants
REFERENCE = {
    "target_tools": [SEARCH, *PRICING, *CHECKS],
    "permutable_tool_groups": {"pricing": PRICING, "checks": CHECKS},
    "reference_trajectory_3x": listed(3),
    "reference_trajectory_4x": listed(4),
}
_STRAYS = [SEARCH, *PRICING, *CHECKS, "LLM: *", "Tool: convert_currency", "Tool: read_reviews"]


def random_path(random: Random, model: str = MODELS[0]) -> list[str]:
    """A variant with up to four slips: a step dropped, swapped, repeated or added."""
    steps = ["SPAN: plan_trip", "SPAN: scouting", "Chain: LangGraph"]
    for search in range(random.choice([3, 4])):
        steps += [*TURN, SEARCH] if search == 0 or random.random() < 0.3 else [SEARCH]
    first, second = random.sample(PRICING, 2)
    steps += ["AGENT: scout", "LLM: *", "SPAN: pricing", "Chain: Crew_*.kickoff", "AGENT: pricer"]
    steps += ["LLM: *", first, "LLM: *", second, "LLM: *", "SPAN: checking", "AGENT: checker"]
    for number, check in enumerate(random.sample(CHECKS, 3)):
        steps += ["LLM: *", check] if number == 0 or random.random() < 0.4 else [check]
    steps.append("LLM: *")
    for _ in range(random.randint(0, 4)):
        at = random.randrange(3, len(steps) - 1)
        here, following = steps[at : at + 2]
        slips = [following], [following, here], [here, here, following]
        steps[at : at + 2] = random.choice([*slips, [here, random.choice(_STRAYS), following]])
    return [f"LLM: {model}" if step == "LLM: *" else step for step in steps]


def session_folder(root: Path, number: int) -> Path:
    return root / MODELS[number % len(MODELS)] / "trips" / "test_results" / f"session_{number}"


def write_sessions(root: Path, numbers: range) -> None:
    """A results tree. Each session depends only on its number, so a workload can grow."""
    for number in numbers:
        random = Random(number)
        model = MODELS[number % len(MODELS)]
        folder = session_folder(root, number)
        (folder / "reports").mkdir(parents=True)
        tree = "\n".join(_drawn(random, random_path(random, model)))
        (folder / "execution_path.md").write_text(f"## Span Tree\n\n```\n{tree}\n```\n", "utf-8")
        for report in range(1 + (random.random() < 0.8)):
            (folder / "reports" / f"{report}.md").touch()


def _drawn(random: Random, steps: list[str]) -> Iterator[str]:
    parent_depth = -1
    for step, previous, following in zip(steps, ["", *steps], [*steps[1:], ""], strict=False):
        kind, name = step.split(": ")
        depth = min(parent_depth + 1, {"SPAN": 1, "Chain": 2, "AGENT": 3}.get(kind, 4))
        parent_depth = parent_depth if kind in ("LLM", "Tool") else depth
        line = (
            f"[{kind}] {name.replace('*', f'{random.getrandbits(32):08x}-0000-4000-8000-{0:012}')}"
        )
        if kind == "LLM":
            sent, received = random.randint(500, 4000), random.randint(30, 700)
            line += f" ({sent}→{received}, total: {sent + received})"
        elif kind == "Tool" and step != SEARCH:
            line += " [RETRY]" if step == previous else ""
            line = f"❌ {line} [ERROR: TimeoutError: no reply]" if step == following else line
        branch = "│  " * (depth - 1) + "├─ " if depth else ""
        yield f"{branch}{line} [{random.uniform(0.1, 9):.2f}s]"
