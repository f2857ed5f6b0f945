"""The graph of the moves from step to step that a run's sessions made."""

import textwrap

import streamlit as st

from tracemart.formatting import one_line, plural
from tracemart.warehouse.reader import Row

from .. import selection
from ..layout import heading
from ..markup import muted, tag
from ..marts import Marts, Query
from ..paged_table import download_button

_SHOWN_MOVES = 45

_STEPS = {"calls": "Tools and agents", "all": "All steps"}

_MOVES = """
    select nullif(from_step, '(start)') as from_step, nullif(to_step, '(end)') as to_step,
        departs, sessions, is_always_extra
    from path_moves where run = $run and detail = $steps
    order by sessions desc, 1 nulls first, 2, departs
"""


def show_path_graph(marts: Marts, runs: list[str]) -> None:
    st.html(heading("Paths taken", "Each arrow is a move from one step to the next."))
    with selection.controls():
        labels = marts.options(marts.labels(runs))
        run = selection.choose("Paths of", "of", runs, describe=labels.__getitem__)
        steps = selection.switch("Draw", "steps", _STEPS)
    moves = marts.rows(_MOVES, run=run, steps=steps)
    legend = tag(
        "p",
        tag("span", tag("i"), "to a matched step"),
        tag(
            "span", tag("i", class_="tm-departs"), "departs: a step is extra, misplaced or skipped"
        ),
        tag("span", tag("i", class_="tm-extra"), "always extra"),
        muted("Numbers count the sessions that made the move."),
        muted(f"The {_SHOWN_MOVES} commonest of {plural(len(moves), 'move')} are drawn.")
        if len(moves) > _SHOWN_MOVES
        else None,
        class_="tm-legend",
    )
    st.html(legend)
    if moves:
        dot = _to_dot(moves[:_SHOWN_MOVES], marts.runs[run].colour)
        st.graphviz_chart(dot, alt="Moves between steps, departures dashed")
    with st.container(horizontal_alignment="right", key="tm-tools-moves"):
        download_button(marts, Query(_MOVES, {"run": run, "steps": steps}), "path_moves")


def _to_dot(moves: list[Row], colour: str) -> str:
    """Return the graph in Graphviz's language. The style sheet sets theme colours by class."""
    names = (move[end] for move in moves for end in ("from_step", "to_step"))
    nodes = {name: f"n{i}" for i, name in enumerate(dict.fromkeys(names)) if name is not None}
    strays = {move["to_step"] for move in moves if move["is_always_extra"]}
    most = max(move["sessions"] for move in moves)
    lines = [
        'rankdir=LR; bgcolor="transparent"; nodesep=0.3; ranksep=0.25; pad=0.1',
        'node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=12, '
        f'color="{colour}", fillcolor="{colour}22", margin="0.08,0.06"]',
        "edge [fontname=Helvetica, fontsize=11, arrowsize=0.6]",
        "start [shape=plaintext, style=solid, width=0]",
    ]
    if any(move["to_step"] is None for move in moves):
        lines.append("end [shape=plaintext, style=solid, width=0]")
    for name, node in nodes.items():
        style = ', style="rounded,dashed", class="tm-departs"' if name in strays else ""
        lines.append(f'{node} [label="{_label(name)}"{style}]')
    for move in moves:
        style = 'style=dashed, class="tm-departs"' if move["departs"] else "weight=4"
        width = 1 + 2 * move["sessions"] / most
        lines.append(
            f"{nodes.get(move['from_step'], 'start')} -> {nodes.get(move['to_step'], 'end')} "
            f'[label=" {move["sessions"]:,} ", penwidth={width:.1f}, {style}]'
        )
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _label(step: str) -> str:
    kind, _, name = step.partition(": ")
    lines = [one_line(kind, 24), *textwrap.wrap(one_line(name, 84), 28)]
    # Graphviz reads backslash escapes and HTML entities even in a quoted label.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return "\\n".join(line.translate(escapes) for line in lines)
