"""Choose the columns of a row's labels: its task, question, model and trial."""

from ....decode.column_names import LABEL_KEYS, Rank, has_role, is_of_a_judge, ranks_of
from ....decode.values import as_int, as_text, squash
from .choice import Choice
from .survey import is_mostly

_OF_A_REPLY = ("response", "rawresponse", "output", "prediction", "run", "trace", "config")
_NOT_THE_TASK = ("run", "model", "trace", "span", "session", "request", "response", "user", "job")


def choose_labels(choice: Choice) -> None:
    for field, names in LABEL_KEYS.items():
        if choice.is_open(field):
            choice.take(field, *_usual_keys(choice, names))
    survey = choice.survey
    if choice.is_open("model"):
        named = (key for key in choice.candidates("model") if not survey.is_numeric(key))
        choice.take("model", *[key for key in named if not survey.is_prose(key)][:1])
    if choice.is_open("question"):
        asking = [key for key in choice.candidates("question") if _holds_questions(choice, key)]
        choice.take("question", *asking[:1])
    if choice.is_open("task_id"):
        naming = [key for key in choice.candidates("task_id") if _names_tasks(choice, key)]
        choice.take("task_id", *naming[:1])
    if choice.is_open("task_id") and not (choice.columns.keys["question"] or choice.is_one_task):
        choice.take("task_id", *[key for key in choice.free[:1] if _is_a_name(choice, key)])
    # A `sample_id` names the task only where nothing else does.
    taken = (choice.columns.key("task_id"), choice.columns.key("trial"))
    samples = (key for key, name in survey.names.items() if has_role(name, "sample"))
    choice.columns.keys["sample"] = tuple(
        key for key in samples if key not in taken and _marks_a_trial(choice, key)
    )


def _marks_a_trial(choice: Choice, key: str) -> bool:
    # A resumed job gives its attempts a new run id, and `generation` may hold the reply.
    is_a_name = "seed" in key or (key.endswith("id") and not key.endswith("runid"))
    return is_a_name or is_mostly(as_int(value) is not None for value in choice.survey.values(key))


def _usual_keys(choice: Choice, names: tuple[str, ...]) -> tuple[str, ...]:
    """Return the columns that have one of these names, and after them those one level down."""
    survey, free, usual = choice.survey, choice.free, list(map(squash, names))
    # A nested `id` is as likely a message's or a call's as the task's.
    nested = [
        key
        for name in usual
        for key in free
        if key.partition(".")[2] == name != "id" and not is_of_a_judge(survey.names[key])
    ]
    plain = [key for key in usual if key in free and not survey.is_nested(key)]
    name = next((key.rpartition(".")[2] for key in (*plain, *nested)), None)
    return tuple(key for key in (*plain, *nested) if key.rpartition(".")[2] == name)


def _holds_questions(choice: Choice, key: str) -> bool:
    """Return whether a column holds questions, and not a template, a category or a level."""
    survey = choice.survey
    texts = [value for value in survey.values(key) if isinstance(value, str)]
    if not texts or survey.is_numeric(key) or (len(texts) > 1 and survey.distinct(key) == 1):
        return False
    could_be_a_name = has_role(survey.names[key], "task_id")
    return not could_be_a_name or is_mostly(" " in text for text in texts)


def _names_tasks(choice: Choice, key: str) -> bool:
    """Return whether a column that isn't called an id in so many words names the tasks."""
    survey, rank = choice.survey, choice.rank(key, "task_id")
    question, rows = choice.columns.key("question"), len(survey.sample)
    if len(survey.values(key)) * 2 <= rows or survey.is_nested(key) or survey.is_prose(key):
        return False
    if key.startswith(_OF_A_REPLY) and "." in key:
        return False
    if rank <= Rank.LIKELY:
        return rows == 1 or survey.distinct(key) > 1
    if question or choice.is_one_task or key.startswith(_NOT_THE_TASK):
        return False
    repeating = [*choice.columns.keys["model"], *choice.columns.keys["trial"]]
    repeating += [k for k, name in survey.names.items() if has_role(name, "variant", "sample")]
    repeats = {tuple(as_text(row.get(other)) for other in repeating) for row in survey.rows}
    return survey.distinct(key) > 1 and survey.distinct(key) * len(repeats) >= rows


def _is_a_name(choice: Choice, key: str) -> bool:
    """Return whether a column that nothing else claims has a text of its own for each task."""
    survey = choice.survey
    return not (ranks_of(survey.names[key]) or survey.is_numeric(key)) and _names_tasks(choice, key)
