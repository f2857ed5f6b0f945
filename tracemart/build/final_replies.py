"""Drop the final replies that nothing scores, under the setting `content: false`.

Whether a reply is scored depends on other files than the session's own, so no reader can decide it.
"""

from tracemart.project.existing import project_of
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Connection

# It isn't blank, so the session still counts as one that answered.
NOT_STORED = "[not stored]"


def keeps_all_replies(workspace: Workspace) -> bool:
    project = project_of(workspace)
    return workspace.settings.content or bool(project and project.has_scorers)


def is_unscored_reply(raw: str, sessions: str) -> str:
    """Return a SQL condition, for either engine, on whether nothing scores a session's reply.

    `sessions` is the table, and `raw` the raw tables' schema. In doubt a reply counts as scored,
    since dropping one that is would change a verdict.
    """

    def plain(task_id: str) -> str:
        return f"regexp_replace(lower({task_id}), '[.]0$', '')"

    with_truth = f"""
        select session_id from {sessions}
        where {plain("task_id")} in (
            select {plain("task_id")} from {raw}.tasks where is_truth and answer is not null
        )
    """
    conversations = f"select conversation_id from {sessions} where session_id in ({with_truth})"
    answered_elsewhere = f"""
        select trace_key from {raw}.answers where trace_key is not null
        union all
        select trace_id from {raw}.answers where trace_id is not null
    """
    return f"""
        trim(answer) != '' and (
            key in ({answered_elsewhere})
            or session_id not in (
                {with_truth}
                union all
                select session_id from {sessions} where conversation_id in ({conversations})
            )
        )
    """


def outdate_files_now_scored(connection: Connection, keeps_all: bool) -> bool:
    """Mark files to be read again if their dropped replies are now needed. Return if any were."""
    is_unscored = "false" if keeps_all else is_unscored_reply("raw", "raw.sessions")
    [(count,)] = connection.execute(f"""
        update raw.files set stamp = null
        where path in (
            select path from raw.sessions where answer = '{NOT_STORED}' and not ({is_unscored})
        )
    """).fetchall()
    return bool(count)


def drop_unscored_replies(connection: Connection) -> bool:
    """Replace each unscored reply with NOT_STORED, and return whether there were any."""
    [(count,)] = connection.execute(f"""
        update raw.sessions set answer = '{NOT_STORED}'
        where answer != '{NOT_STORED}' and {is_unscored_reply("raw", "raw.sessions")}
    """).fetchall()
    return bool(count)
