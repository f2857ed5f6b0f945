"""Say which run of a ranking is best, and whether that is certain."""

from .doubts import is_in_doubt
from .rankings import RUNS_NAMED, Standing, describe_directions, interval_of, value_of
from .sentences import Mention, Text, fill, joined, listed
from .tables import Row
from .text import plural


def headline(standing: Standing) -> Text:
    leader, rivals = standing.leader, standing.rivals
    first = [leader, *(row for row in rivals if row["place"] == leader["place"])]
    if not rivals:
        template = "{runs} has {figure}"
    elif len(first) == len(standing.runs):
        template = "{runs} are level, with {figure}"
    elif not leader["better"]:
        template = "{runs} came highest, with {figure}"
    elif len(first) > 1:
        template = "{runs} share first place, with {figure}"
    elif all(row["is_tied_with_leader"] is False for row in rivals) and not is_in_doubt(standing):
        template = "{runs} is best, with {figure}"
    else:
        template = "{runs} leads with {figure}, but that is not certain"
    runs = listed([[standing.name(row)] for row in first], RUNS_NAMED)
    return fill(template, runs=runs, figure=_figure(leader))


def certainty(standing: Standing) -> Text:
    """Return sentences on the leader's interval, and on which gaps are more than chance."""
    leader = standing.leader
    sentences: list[Text] = []
    if leader["value_low"] is not None:
        tasks = plural(leader["tasks_judged"], "task")
        sentences.append([f"That rests on {tasks}, and its 95% interval is {interval_of(leader)}."])
    for is_tied, template in (
        (True, "It can't be told from {runs}."),
        (False, "Its gap to {runs} is more than chance."),
        (None, "Its gap to {runs} has not been tested."),
    ):
        runs: list[Text] = [
            [_pair(standing, row), f" ({value_of(row)})"]
            for row in standing.rivals
            if row["is_tied_with_leader"] is is_tied and row["place"] != leader["place"]
        ]
        sentences.append(fill(template, runs=listed(runs, RUNS_NAMED)) if runs else [])
    if leader["basis"] == "score" and standing.rivals:
        note = describe_directions([{"name": leader["score"], "better": leader["better"]}])
        sentences.append([note] if note else [])
    return joined(sentences)


def _pair(standing: Standing, rival: Row) -> Mention:
    leader = standing.leader
    score = {"score": leader["score"]} if leader["basis"] == "score" else {}
    return Mention(standing.names[rival["run"]], "pair", [leader["run"], rival["run"]], score)


def _figure(row: Row) -> str:
    if row["basis"] == "score":
        return f"a mean {row['score']} of {value_of(row)}"
    of_sessions = f"full marks on {row['score']}" if row["score"] else "success"
    return f"{value_of(row)} {'accuracy' if row['basis'] == 'answers' else of_sessions}"
