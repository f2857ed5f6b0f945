"""The paths that a run's sessions took, laid over each other."""

import textwrap

import streamlit as st

from tracemart.terminal import one_line, plural
from tracemart.warehouse.reader import Row

from . import selection
from .layout import heading
from .markup import muted, tag
from .marts import Marts, Query
from .paged_table import download_button

_SHOWN_MOVES = 50

# An alignment lists a path's steps in order, with the missing ones between them. So a gap in
# step_number is a skip, and a last row after the whole alignment shows a skip at the end.
_MOVES = """
    with steps as (
        select session_id, step_number, status, actual_step as step
        from fct_alignments where run = $run and actual_step is not null
        union all
        select session_id, max(step_number) + 1, 'matched', null
        from fct_alignments where run = $run group by session_id
    ),
    moves as (
        select
            session_id,
            lag(step) over path as from_step,
            step as to_step,
            status != 'matched' or step_number > lag(step_number, 1, 0) over path + 1 as departs
        from steps window path as (partition by session_id order by step_number)
    )
    select from_step, to_step, departs, count(distinct session_id) as sessions
    from moves group by all order by sessions desc, from_step nulls first, to_step, departs
"""


def show_path_graph(marts: Marts, runs: list[str]) -> None:
    st.html(heading("Paths taken", "Each arrow is a move from one step to the next."))
    with st.columns(3)[0]:
        run = selection.choose("Paths of", "of", runs, describe=lambda run: marts.runs[run].label)
    moves = marts.rows(_MOVES, run=run)
    legend = tag(
        "p",
        tag("span", tag("i"), "follows the reference"),
        tag("span", tag("i", class_="tm-departs"), "an extra, misplaced or skipped step"),
        muted("Numbers count the sessions that made the move."),
        muted(f"The {_SHOWN_MOVES} commonest of {plural(len(moves), 'move')} are drawn.")
        if len(moves) > _SHOWN_MOVES
        else None,
        class_="tm-legend",
    )
    st.html(legend)
    if moves:
        dot = to_dot(moves[:_SHOWN_MOVES], marts.runs[run].colour)
        st.graphviz_chart(dot, width="stretch", alt="Moves between steps, departures dashed")
    with st.container(horizontal_alignment="right", key="tm-tools-moves"):
        download_button(marts, Query(_MOVES, {"run": run}), "path_moves")


def to_dot(moves: list[Row], colour: str) -> str:
    """Colours that depend on the theme come from the style sheet, by class."""
    names = (move[end] for move in moves for end in ("from_step", "to_step"))
    nodes = {name: f"n{i}" for i, name in enumerate(dict.fromkeys(names)) if name is not None}
    followed = {move["to_step"] for move in moves if not move["departs"]}
    most = max(move["sessions"] for move in moves)
    lines = [
        'rankdir=LR; bgcolor="transparent"; nodesep=0.3; ranksep=0.25; pad=0.1',
        'node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, '
        f'color="{colour}", fillcolor="{colour}22", margin="0.08,0.06"]',
        "edge [fontname=Helvetica, fontsize=11, arrowsize=0.6]",
        "start [shape=plaintext, style=solid, width=0]",
    ]
    if any(move["to_step"] is None for move in moves):
        lines.append("end [shape=plaintext, style=solid, width=0]")
    for name, node in nodes.items():
        style = "" if name in followed else ', style="rounded,dashed", class="tm-departs"'
        lines.append(f'{node} [label="{_label(name)}"{style}]')
    for move in moves:
        style = 'style=dashed, class="tm-departs"' if move["departs"] else "weight=4"
        lines.append(
            f"{nodes.get(move['from_step'], 'start')} -> {nodes.get(move['to_step'], 'end')} "
            f'[label=" {move["sessions"]:,} ", penwidth={1 + 2 * move["sessions"] / most:.1f}, {style}]'
        )
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _label(step: str) -> str:
    kind, _, name = step.partition(": ")
    lines = [one_line(kind, 24), *textwrap.wrap(one_line(name, 72), 24)]
    # Graphviz reads backslash escapes and HTML entities even in a quoted label.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return "\\n".join(line.translate(escapes) for line in lines)
