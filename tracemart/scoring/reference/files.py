"""Read reference files from YAML into compiled references, with errors that name the line."""

from collections.abc import Iterator
from typing import NamedTuple

from tracemart.ingest import (
    Format,
    InputError,
    Problem,
    Reference,
    Row,
    Source,
    name_cleaner,
    parse_yaml,
)

from .document import ReferenceDocument, compile_document
from .errors import InvalidReference


class ReferenceFile(NamedTuple):
    document: ReferenceDocument
    warnings: list[Problem]


def compile_file(source: Source) -> ReferenceFile:
    yaml = parse_yaml(source.text)
    try:
        document = compile_document(yaml.data, name_cleaner(source.options.name_rules))
    except InvalidReference as error:
        raise InputError(error.message, yaml.line_of(error.location)) from error
    warnings = [Problem(text, yaml.line_of(where), "warning") for where, text in document.warnings]
    return ReferenceFile(document, warnings)


def _read(source: Source) -> Iterator[Row]:
    document, warnings = compile_file(source)
    yield from warnings
    for task_id, reference in [(None, document.default), *document.tasks.items()]:
        if reference is not None:
            yield Reference(
                steps_json=reference.to_json(),
                project=document.project,
                task_id=task_id,
                models=list(document.models),
                extract_types=list(document.extract_types),
                target_tools=list(document.target_tools),
                retries=document.retries,
                uses_arguments=reference.uses_arguments,
                is_declared=source.is_declared,
            )


def _recognises(source: Source) -> bool:
    return True  # reference files are found by name


REFERENCE_FORMAT = Format("reference trajectory", _recognises, _read)
