"""A small workspace in two versions, and the traces that its app sent to Phoenix itself."""

IN_PHOENIX, NOT_IN_PHOENIX = "a1" * 16, "b2" * 16
TRUTHS = {"t1": "Paris", "t2": "3", "t3": "blue whale", "t4": "Oslo"}


def settings(**phoenix):
    rules = {"phoenix": phoenix, "runs": [{"match": "answers/*", "project": "team/quiz"}]}
    return {"tracemart.yml": rules}


def answer(task, text, **columns):
    return {"task_id": task, "model_answer": text, **columns}


def truth_rows(truths):
    return [
        {"task_id": task, "Question": f"What is {task}?", "Final answer": truth}
        for task, truth in truths.items()
    ]


def first_version():
    return {
        "metadata.jsonl": truth_rows(TRUTHS),
        "answers/alpha.jsonl": [
            answer("t1", "Lyon"),
            answer("t1", "paris."),
            answer("t2", "3.0"),
            answer("t3", "the blue whale \x00 🐋"),
            answer("t4", None),
            answer("t9", "no such task"),
        ],
        "answers/beta.jsonl": [
            answer("t1", "Paris", trial=0),
            answer("t1", "Nice", trial=1),
            answer("t2", "4", trial=0),
        ],
        "answers/linked.jsonl": [
            answer("t1", "Rome", trace_id=f"0x{IN_PHOENIX.upper()}"),
            answer("t2", "3", trace_id=IN_PHOENIX),
            answer("t3", "orca", trace_id=NOT_IN_PHOENIX),
        ],
    }


def second_version(trace_id):
    """Each of these runs has one answer changed and one taken away."""
    files = first_version()
    files["answers/beta.jsonl"] = [answer("t1", "Paris", trial=0), answer("t2", "3", trial=0)]
    files["answers/linked.jsonl"] = [
        answer("t1", "Paris", trace_id=trace_id),
        answer("t3", "orca", trace_id=NOT_IN_PHOENIX),
    ]
    return files


def app_trace(trace_id, attributes=None):
    """A root and its child, whose ids end in 0 and 1."""
    root_id = f"{trace_id[:15]}0"
    root = {
        "name": "solve",
        "context": {"trace_id": trace_id, "span_id": root_id},
        "span_kind": "AGENT",
        "start_time": "2024-05-01T10:00:00+00:00",
        "end_time": "2024-05-01T10:00:02+00:00",
        "status_code": "OK",
        "attributes": attributes or {},
    }
    child = root | {
        "name": "search",
        "context": {"trace_id": trace_id, "span_id": f"{trace_id[:15]}1"},
        "parent_id": root_id,
        "span_kind": "TOOL",
        "attributes": {},
    }
    return [root, child]
