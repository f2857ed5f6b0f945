"""The ingest tasks that run on executors: list folders and parse files, as Arrow batches."""

import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from tracemart.ingest import (
    Folder,
    Input,
    Lister,
    ReadOptions,
    mask_tables,
    open_storage,
    read_job,
    split_into_jobs,
)
from tracemart.project.layout import UserProject
from tracemart.scoring.reference.files import REFERENCE_FORMAT

Batches = Iterator[pa.RecordBatch]

RAW_TABLES = {
    name: pa.struct(table.schema) for name, table in read_job([], ReadOptions(), None).items()
}
ROOT = pa.schema({"root": pa.string(), "error": pa.string()})
# A row of PARSED fills only the column that `kind` names.
PARSED = pa.schema({**RAW_TABLES, "kind": pa.string()})
# A row of LISTED is an input; the one without a path holds the task's WalkUpdate.
LISTED = pa.schema(
    {
        "path": pa.string(),
        "size": pa.int64(),
        "is_declared": pa.bool_(),
        "is_present": pa.bool_(),
        "packed": pa.binary(),
    }
)


class Job(NamedTuple):
    """What every task is given. Each opens `place` itself, with its own machine's credentials."""

    place: str
    options: ReadOptions
    project: UserProject | None
    mask_key: bytes


def find_root(place: str, _: Batches) -> Batches:
    """Yield the inputs' folder as executors know it, or why they can't list it."""
    try:
        storage, root = open_storage(place)
        storage.scan(root)
        row = {"root": str(root)}
    except (OSError, ValueError) as error:
        row = {"error": str(error)}
    yield pa.RecordBatch.from_pylist([row], ROOT)


def pack_folders(folders: list[Folder]) -> pa.Table:
    return pa.table({"packed": list(map(pickle.dumps, folders))})


def list_folders(job: Job, projects: set[str], is_top: bool, batches: Batches) -> Batches:
    storage, root = open_storage(job.place)
    lister = Lister(root, job.options, storage)
    folders = list(_unpacked(batches))
    rows = [{"packed": pickle.dumps(lister.list_folders(folders, projects))}]
    if is_top and folders:
        lister.add_declared()
    for found in lister.inputs.values():
        if not (job.project and job.project.owns(found)):
            rows.append(_listed(found))
    yield pa.RecordBatch.from_pylist(rows, LISTED)


def parse(job: Job, batches: Batches) -> Batches:
    storage, _ = open_storage(job.place)
    for inputs in split_into_jobs(_unpacked(batches)):
        tables = read_job(inputs, job.options, REFERENCE_FORMAT, storage)
        if job.options.mask_secrets:
            tables = mask_tables(tables, job.mask_key)
        for kind, rows in tables.items():
            for batch in rows.to_batches():
                columns = [
                    batch.to_struct_array() if name == kind else pa.nulls(len(batch), struct)
                    for name, struct in RAW_TABLES.items()
                ]
                yield pa.record_batch([*columns, pa.repeat(kind, len(batch))], schema=PARSED)


def _unpacked(batches: Batches) -> Iterator[Any]:
    return (pickle.loads(packed) for batch in batches for packed in batch["packed"].to_pylist())


def _listed(found: Input) -> dict[str, Any]:
    return {
        "path": found.path,
        "size": found.size,
        "is_declared": found.declared_as is not None,
        "is_present": found.is_present,
        "packed": pickle.dumps(found),
    }
