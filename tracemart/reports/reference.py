"""Write the text of `tracemart reference check`: what a file allows, and what looks wrong."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from tracemart.errors import TracemartError, read_file
from tracemart.formatting import one_line, plural
from tracemart.formatting.problems import describe_problem
from tracemart.ingest import InputError, Source
from tracemart.scoring.reference import Call, ReferenceDocument, Step
from tracemart.scoring.reference.files import compile_file
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Warehouse


def describe_reference(file: Path, workspace: Workspace) -> str:
    try:
        document, warnings = compile_file(Source(file.name, read_file(file), workspace.settings))
    except InputError as error:
        raise TracemartError(describe_problem(str(file), error.problem)) from error
    lines = [
        f"{file} is valid.",
        f"Project: {document.project or 'any without a reference of its own'}",
        f"Kinds in a path: {', '.join(document.extract_types)}; retries: {document.retries}",
        *(["Layers:", *(f"  {line}" for line in document.widening)] if document.widening else []),
        *([f"Variants: {document.default.count_in_words}"] if document.default else []),
        *(
            f"Variants for task {task}: {own.count_in_words}"
            for task, own in document.tasks.items()
        ),
        *(describe_problem(str(file), warning) for warning in warnings),
        *_steps_never_taken(document, Warehouse(workspace.warehouse)),
    ]
    return "\n".join(map(one_line, lines))


def _steps_never_taken(document: ReferenceDocument, warehouse: Warehouse) -> Iterator[str]:
    if not warehouse.file.exists():
        yield "There is no warehouse yet. After a build, this also looks for steps never taken."
        return
    references = [*filter(None, [document.default]), *document.tasks.values()]
    rows = warehouse.rows(
        """
        select distinct kind || ': ' || name as step, if(?, arguments, null) as arguments
        from fct_spans where project = coalesce(?, project)
        """,
        [any(reference.uses_arguments for reference in references), document.project],
    )
    if not rows:
        yield "Warning: the warehouse has no traces for this project. Check 'project_name'."
        return
    calls = [Call(**row) for row in rows]
    steps = dict.fromkeys(step for reference in references for step in reference.steps)
    steps |= dict.fromkeys(Step("TOOL", tool) for tool in document.target_tools)
    unused = [step for step in steps if not any(map(step.matches, calls))]
    for step in unused:
        nearest = difflib.get_close_matches(step.label, sorted({c.step for c in calls}), n=1)
        advice = f" Did you mean '{nearest[0]}'?" if nearest and not step.rule else ""
        yield f"Warning: no session ever took the step '{step.label}'.{advice}"
    if not unused:
        yield f"Each of its {plural(len(steps), 'distinct step')} was taken by some session."
