"""Write the sessions as a transcript database, the folder of Parquet that Inspect Scout reads.

Column names and the index follow `inspect_scout/_transcript/database` in Scout 0.7.
"""

import json
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tracemart.errors import TracemartError
from tracemart.formatting.findings import describe_finding
from tracemart.ingest import EXPORT_MANIFEST
from tracemart.warehouse.reader import Connection, Row, fetch_rows, require_marts
from tracemart.warehouse.text_search import NO_TEXT

from .chat_messages import chat_messages
from .report_files import explaining_write_errors, write_manifest

FOLDER_NAME = "transcripts"
_INDEX = "_index"
_FILE_PREFIX = "tracemart-"
_BATCH_BYTES = 8_000_000
_BATCH_SESSIONS = 1000
# Scout reads a whole row group to get one transcript, and writes groups of this size itself.
_ROW_GROUP = 25

_IN_BATCH = "session_id in (select unnest($ids))"
_SIZES = """
    select session_id, sum(coalesce(strlen(content), 0) + coalesce(strlen(tool_calls), 0))
    from fct_messages
    group by run, session_id
    order by run, session_id
"""
_SESSIONS = f"""
    with spans as (
        select
            session_id,
            arg_min(name, position) filter (kind = 'AGENT') as agent,
            arg_min(error_message, position) filter (depth = 0) as error_message
        from fct_spans
        where {_IN_BATCH}
        group by session_id
    )
    select
        session_id as transcript_id,
        'tracemart' as source_type,
        sessions.run as source_id,
        sessions.path as source_uri,
        strftime(sessions.started_at, '%Y-%m-%dT%H:%M:%S.%f+00:00') as date,
        coalesce(sessions.dataset, sessions.project) as task_set,
        sessions.task_id,
        sessions.trial as task_repeat,
        spans.agent,
        sessions.model,
        sessions.score::varchar as score,
        sessions.counted_success as success,
        sessions.duration_ms / 1000 as total_time,
        sessions.total_tokens,
        case when sessions.end_reason in ('crashed', 'infrastructure')
            then coalesce(spans.error_message, sessions.end_detail, sessions.end_reason)
        end as error,
        case when sessions.end_reason in ('step_limit', 'budget_limit')
            then coalesce(sessions.end_detail, sessions.end_reason)
        end as "limit",
        -- Scout's viewer would otherwise render the links and images that a log holds.
        false as trust_content,
        sessions.end_reason,
        sessions.unfair_flag,
        sessions.cost_usd,
        explanations.findings as finding_count,
        explanations.* exclude (session_id, task_id, model, findings)
    from fct_sessions as sessions
    left join fct_explanations as explanations using (session_id)
    left join spans using (session_id)
    where {_IN_BATCH}
    order by sessions.run, session_id
"""
_MESSAGES = f"""
    select messages.*, spans.is_failed, spans.error_message, spans.llm_model
    from (from fct_messages where {_IN_BATCH}) as messages
    left join (from fct_spans where {_IN_BATCH}) as spans using (session_id, span_id)
    order by message_index, part
"""
_TOOL_SPANS = f"""
    select session_id, span_id, name, raw_name, arguments
    from fct_spans
    where kind = 'TOOL' and {_IN_BATCH}
    order by position
"""
_FINDINGS = f"from fct_findings where {_IN_BATCH} order by rank"


def export_transcripts(connection: Connection, out: Path) -> int:
    """Replace the transcripts in a folder of exports, and return their number."""
    sizes = _text_sizes(connection)
    folder = out / FOLDER_NAME
    with explaining_write_errors(folder):
        if not _is_ours(folder) and folder.is_dir() and any(folder.iterdir()):
            raise TracemartError(
                f"{folder} holds files that no export wrote. Move them, or try another --out."
            )
        _remove_transcripts(folder)
        # Scout caches a remote index by its files' names, so each export has new ones.
        stamp = secrets.token_hex(4)
        batches = {f"{_FILE_PREFIX}{stamp}-{n:05}": ids for n, ids in enumerate(_batches(sizes))}
        write_manifest(folder, [_INDEX, *(f"{stem}.parquet" for stem in batches)])
        try:
            (folder / _INDEX).mkdir()
            for stem, ids in batches.items():
                _write_batch(_transcripts(connection, ids), folder, stem)
        except BaseException:
            # Scout would take some of the transcripts for all of them.
            _remove_transcripts(folder)
            raise
    return len(sizes)


def _remove_transcripts(folder: Path) -> None:
    """Remove an earlier export's transcripts and any index of them. The user's own files stay."""
    if not _is_ours(folder):
        return
    with suppress(FileNotFoundError):
        shutil.rmtree(folder / _INDEX)
    for file in folder.glob(f"{_FILE_PREFIX}*.parquet"):
        file.unlink()
    # With the user's own files in it, the folder stays, and a later export may use it again.
    if [file.name for file in folder.iterdir()] == [EXPORT_MANIFEST]:
        (folder / EXPORT_MANIFEST).unlink()
        with suppress(OSError):  # It is a link or a mount point.
            folder.rmdir()


def _is_ours(folder: Path) -> bool:
    """Return whether the folder's manifest is of transcripts, and not of an export's reports."""
    try:
        return _INDEX.encode() in (folder / EXPORT_MANIFEST).read_bytes().splitlines()
    except OSError:
        return False


def _text_sizes(connection: Connection) -> list[tuple[str, int]]:
    """Return the bytes of text of each session that has messages."""
    require_marts(connection, ["fct_messages", "fct_explanations", "fct_findings"])
    sizes = connection.execute(_SIZES).fetchall()
    if not sizes:
        raise TracemartError(
            "No session has messages, so there are no transcripts and nothing was written. "
            "Add logs that hold conversations, or leave out --transcripts."
        )
    if not any(size for _, size in sizes):
        raise TracemartError(
            f"{NO_TEXT} Nothing was written. Remove that setting, or leave out --transcripts."
        )
    return sizes


def _batches(sizes: list[tuple[str, int]]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for session_id, size in sizes:
        if batch and (total + size > _BATCH_BYTES or len(batch) == _BATCH_SESSIONS):
            yield batch
            batch, total = [], 0
        batch.append(session_id)
        total += size
    yield batch


def _transcripts(connection: Connection, ids: list[str]) -> pa.Table:
    table = connection.sql(_SESSIONS, params={"ids": ids}).to_arrow_table()
    rows, spans, findings = (
        _by_session(connection, query, ids) for query in (_MESSAGES, _TOOL_SPANS, _FINDINGS)
    )
    in_order = table["transcript_id"].to_pylist()
    messages = [chat_messages(rows[each], spans[each]) for each in in_order]
    described = [list(map(_finding, findings[each])) for each in in_order]
    return (
        table.append_column("message_count", pa.array(map(len, messages), pa.int64()))
        .append_column("findings", _json_column(described))
        .append_column("messages", _json_column(messages))
        .append_column("events", _json_column([[] for _ in in_order]))
    )


def _by_session(connection: Connection, query: str, ids: list[str]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in fetch_rows(connection, query, {"ids": ids}):
        grouped[row["session_id"]].append(row)
    return grouped


def _finding(row: Row) -> Row:
    return {
        "cause": row["cause"],
        "description": describe_finding(row),
        "message_index": row["message_index"],
        "tool": row["tool"],
    }


def _json_column(values: list[list[Row]]) -> pa.Array:
    # A tool's arguments may spell half of a surrogate pair, which UTF-8 can't hold.
    texts = [json.dumps(value, ensure_ascii=False).encode(errors="replace") for value in values]
    return pa.array(texts, pa.large_string())


def _write_batch(table: pa.Table, folder: Path, stem: str) -> None:
    """Write a file of transcripts and its index, without which Scout warns at every scan."""
    name = f"{stem}.parquet"
    with (folder / name).open("wb") as stream:
        pq.write_table(table, stream, compression="zstd", row_group_size=_ROW_GROUP)
    index = table.drop_columns(["messages", "events"])
    with (folder / _INDEX / f"index_{stem}.idx").open("wb") as stream:
        pq.write_table(index.append_column("filename", pa.repeat(name, len(index))), stream)
