"""The roles that a column's name allows. In `answer_files/columns/`, its values then decide."""

import re
from enum import IntEnum
from functools import lru_cache

from .values import snake_case, squash

ANSWER_KEYS = ("model_answer", "submitted_answer", "predicted_answer", "prediction")
TRUTH_KEYS = (
    *("ground_truth", "true_answer", "actual_answer", "correct_answer"),
    *("expected_answer", "gold_answer", "reference_answer"),
)
# These count one level down as well, and a row may have any of a field's keys.
LABEL_KEYS = {
    "task_id": ("task_id", "question_id", "sample_id", "id"),
    "question": ("question", "task_question"),
    "level": ("level", "task_level"),
    "trial": ("trial", "epoch"),
    "model": ("model", "model_name", "model_id"),
    "project": ("project", "project_name"),
    "trace_id": ("trace_id",),
    "started_at": ("started_at", "start_time", "timestamp"),
}


class Rank(IntEnum):
    """How surely a name says a role, from the surest. A reply is a model's whole text."""

    USUAL = 0
    CLEAR = 1
    LIKELY = 2
    WEAK = REPLY = 3
    BARE_REPLY = 4
    ANY = 5
    NONE = 6


# In the patterns below, a space stands for any separator or none.
_AGENTS = (
    "model|llm|lm|agent|ai|bot|chatbot|assistant|system|sys|rag|student|candidate|our|submitted"
    "|given|provided|generated|gen|predicted|predict|prediction|pred"
)
_EXTRACTED = "extracted|extract|parsed|normalized|norm|clean|cleaned|selected|chosen|final"
_TRUE = (
    "ground truth|gold standard|gold|golden|true|truth|gt|ground|expected|reference|ref|target"
    "|correct|ideal|oracle|right|real|standard"
)
_JUDGES = (
    "judge|judged|judgement|judgment|llm judge|llm|grader|graded|grade|grading|eval|evaluation"
    "|evaluator|human|manual|annotator|reviewer|auto"
)
_ANSWER = "answers?|ans"
_VALUE = (
    "labels?|choice|option|letter|index|idx|sql|query|value|result|number|num|class|category"
    "|intent|sentiment|solution|code|program|summary|translation|text|verdict|decision|diagnosis"
)
_REPLY = "responses?|outputs?|completion|generation|reply"
_TASKS = (
    "task|question|sample|q|qa|query|problem|instance|case|test|test case|example|item|prompt"
    "|scenario|eval|puzzle|challenge"
)
_RIGHT = "correct|correctness|right|pass|passed|passes|resolved|solved"
_UNIT = "(?: in)?(?: (?:s|secs?|seconds|ms|millis|milliseconds))?"
_PREFIX = "(?:.+_)?"

# Each role's patterns, from the surest to the weakest. A name's `Rank` is its pattern's place.
_PATTERNS = {
    "task_id": (
        "(?:task|question|sample) id",
        "id",
        f"(?:{_TASKS}) (?:id|uid|idx|index|no|num|number|name|key)|unique id|uu?id|pid|key",
        ".+_id|task|test|test case|case|scenario|problem|instance|name|title|file|file name|image",
        "index|idx|i|no|num|number|row|row (?:id|index|number)|unnamed 0",
    ),
    "question": (
        "(?:task )?question",
        "ques|questions|queries|query|user input|problem|problem statement"
        "|(?:user|input|original|test|nl|natural language) (?:question|query)"
        "|(?:question|query|problem|task) (?:text|content|description)",
        "(?:user |input |task |test )?prompt|prompt text|instruction|goal|q",
        "inputs?|input text|user message|task|claim|text|sentence|statement|intent|description",
    ),
    "answer": (
        "|".join(ANSWER_KEYS).replace("_", " "),
        f"(?:(?:{_AGENTS}|{_EXTRACTED}) )+(?:{_ANSWER})|(?:{_ANSWER}) (?:{_AGENTS}|{_EXTRACTED})"
        f"|(?:(?:{_AGENTS}|{_EXTRACTED}) )?(?:preds?|predict|predicted|predictions?)|y pred"
        "|extracted|guess|hypothesis",
        f"(?:(?:{_AGENTS}|{_EXTRACTED}) )+(?:{_VALUE})|(?:pred|predicted)_.+|.+_pred(?:icted)?"
        "|classification",
        f"(?:(?:{_AGENTS}|{_EXTRACTED}) )+(?:{_REPLY})(?: text)?|generated|got"
        f"|actual (?:{_REPLY}|{_VALUE})",
        f"ans|(?:{_REPLY})(?: text)?|(?:raw|full) (?:(?:{_AGENTS}) )?(?:{_REPLY}|answer)",
        f"(?!(?:.+_)?(?:{_TRUE}|{_JUDGES}|has|is|contains|found|no|tool|error|user|wrong|incorrect|suggested)_)"
        f".+_(?:answer|prediction|response)|answer text|result",
    ),
    # These hold the truth beside a clearer answer, and otherwise the answer.
    "either": ("answer|final answer", "actual"),
    "truth": (
        "|".join(TRUTH_KEYS).replace("_", " "),
        f"(?:(?:{_TRUE}) )+(?:final )?(?:{_ANSWER})|(?:{_ANSWER}) (?:{_TRUE}|key)|y true"
        "|ground truths|gold|golden|truth|gt|expected|reference|target|ideal",
        f"(?:(?:{_TRUE}) )+(?:{_VALUE}|{_REPLY})|answers|references|targets|ref"
        "|.+_(?:true|gt|gold)",
        "labels?|solution|correct|(?:expected|gold|true|gt|ground truth)_.+",
    ),
    "verdict": (
        f"(?:(?:{_JUDGES}|final|overall|strict|lenient|task|test|tests|all|model|agent) )?"
        f"(?:(?:is|was) )?(?:answer )?(?:{_RIGHT})"
        f"(?: (?:{_JUDGES}|strict|lenient|flag|bool|binary|1 0|0 1|y n|yes no))?"
        f"|(?:(?:{_JUDGES}|final) )?(?:verdict|judgement|judgment)"
        "|pass fail|true false|pass (?:at )?1",
        f"(?:(?:{_JUDGES}|final|overall) )?(?:score|reward|acc|accuracy|result|outcome|grade)"
        f"|{_JUDGES}|(?:is )?(?:match|matched|equal|equivalent|true|accurate)",
        f"em|ex|ans|(?!{_PREFIX}(?:format|syntax|parse|json|tools?|retrieval|retrieved|schema|valid"
        "|compiles?|citations?|sources?|context|routing|route|type|partial|contains|safety|top))"
        f"(?:.+_(?:{_RIGHT}|match|matches|acc|accuracy)|exact match)",
    ),
    # Scripts also write these to say only that the call came back.
    "success": ("(?:(?:is|task|overall|final) )?(?:success|successful|succeeded)|ok",),
    # These hold a verdict only where their values are words such as `correct`.
    "grade": (
        "status|state|result|outcome|category|classification|label|assessment|rating",
        ".+_(?:status|state|result|outcome|category|classification|label|assessment|rating)",
    ),
    "error": ("(?:agent )?error(?: message| msg)?|exception|is error",),
    "duration": (
        f"(?:(?:total|e2e|wall|wall clock) )(?:time|latency|duration|elapsed){_UNIT}",
        f"(?:latency|duration|elapsed|(?:elapsed |response |execution |exec |run |inference "
        f"|processing )?time|time (?:taken|elapsed|spent|cost)){_UNIT}|seconds|secs"
        "|(?:wall |total )?ms",
    ),
    "input_tokens": (
        "(?:total |num |n )?(?:input|prompt|in) (?:tokens|token count)|tokens? (?:in|input|prompt)",
    ),
    "output_tokens": (
        "(?:total |num |n )?(?:output|completion|response|generated|out) (?:tokens|token count)"
        "|tokens? (?:out|output|completion|generated)",
    ),
    "total_tokens": (
        "total (?:tokens|token count)(?: used)?|tokens? total",
        "(?:num |n )?tokens(?: used)?|token (?:count|usage)",
    ),
    "cost_usd": ("total cost(?: usd)?", "(?:(?:estimated|est|api|usd) )?cost(?: usd| dollars)?"),
    "model": (
        "llm|llm (?:model|name)|model (?:used|key|label)",
        "(?:target|tested|requested|answer|answering|generator|generation|solver|agent) model",
    ),
    "sample": (
        "(?:random|rng|sampling|run)? seed|(?:sample|trial|epoch|repeat|repetition|replicate"
        "|replica|rep|rollout|run|generation|completion)(?: (?:id|idx|index|num|number|no))?",
    ),
    "variant": (
        "(?:agent|system|method|strategy|variant|config|configuration|approach|condition|mode"
        "|pipeline|provider|retriever|setting|setup|arm|experiment|framework|architecture"
        "|technique|temperature|(?:top )?k|checkpoint|shots?|n shots?)(?: (?:name|id|type|label))?"
        "|prompt (?:type|style|name|variant|strategy|template)|prompting"
        "|.+_(?:method|strategy|mode|variant)",
    ),
    "category": (
        "(?:category|subject|dataset|benchmark|task|domain|split|subset|topic|suite|section|source"
        "|db|type|level|difficulty)(?: (?:name|id|type))?",
    ),
    "attempt": (f"{_PREFIX}(?:attempt|retry|try|date|day|time|version|release|status)(?:_.+)?",),
    # These are scores of evaluation alone, and the next are those of any table.
    "metric": (
        f"{_PREFIX}(?:faithful\\w*|relevanc[ey]|precision|recall|f1|em|exact match|bleu\\d?|chrf"
        "|rouge\\w*|meteor|bert score|similarity|sim|accuracy|acc|correctness|coherence|fluency"
        "|helpful\\w*|completeness|grounded\\w*|hallucinat\\w*|toxicity|concise\\w*|factual\\w*"
        "|(?:percent|abs|absolute|relative) error|mae|mse|wer|r[12l]"
        f"|mrr|rr|ndcg|reward|(?:{_JUDGES}) (?:scores?|rating))(?:_.+)?",
    ),
    "score": (
        f"{_PREFIX}(?:scores?|rating|grade|quality|clarity|overall|hits?|match|{_RIGHT}|success"
        f"|metrics|{_JUDGES.replace('|llm|', '|')})(?:_.+)?",
    ),
    # Numbers that count or configure, and flags that describe the task.
    "not_score": (
        f"{_PREFIX}(?:id|idx|index|count|len|length|num|n|max|min|threshold|tokens?|time|latency|ms"
        "|secs?|seconds|cost|chars|words|size|year|seed|temp|temperature|top p|difficulty"
        "|level|weight"
        "|timestamp|ttft|s|exit|returncode|version|steps|calls|turns"
        "|attempts|retries|errors|confidence|probs?|probability|rank)(?:_.+)?",
    ),
    "count": (
        "n|count|total|(?:n|num|total|number of) (?:samples|questions|tasks|examples|cases"
        "|problems|items|queries|tests)|(?:sample|question|task) count",
    ),
    "person": (
        f"{_PREFIX}(?:student|customer|employee|player|patient|applicant|email|age|gender|price"
        "|amount|order|ticket|(?:first|last|user) name)(?:_.+)?",
    ),
}
_COMPILED = {
    role: [re.compile(pattern.replace(" ", "_?")) for pattern in patterns]
    for role, patterns in _PATTERNS.items()
}
# Objects that only wrap their members, so that `result.correct` means what `correct` does.
_WRAPPER = re.compile(
    r"(?:results?|outputs?|(?:raw_)?response|prediction|data|item|sample|example|task|doc|row|case|test_case"
    r"|inputs?|meta|metadata|info|details|metrics|scores|stats|usage|token_usage|usage_metadata"
    r"|timings?|performance|config|run|trace)"
)
_JUDGE = re.compile(f"{_PREFIX}(?:{_JUDGES.replace('|llm|', '|')})(?:_.+)?".replace(" ", "_?"))
_QUALIFIERS = f"{_AGENTS}|{_EXTRACTED}|{_TRUE}|{_JUDGES}|raw|full|is|total|actual"
_QUALIFIER = re.compile(f"(?:(?:{_QUALIFIERS}) )+".replace(" ", "_?"))
_MODEL_NAME = re.compile(
    r"(?<![a-z])(?:(?:chat)?gpt|claude|llama|gemini|gemma|qwen|mi[sx]tral|deepseek|grok|sonnet|opus"
    r"|haiku|falcon|vicuna|phi_?\d|o[134]\b|baseline|fine_?tuned|model_?[ab\d](?![a-z]))"
)
_LONGEST_NAME = 100
_BODIES = ("text", "content", "value")


@lru_cache(maxsize=8192)
def words_of(name: str) -> str:
    """Return a name as words in lower case, joined by `_`."""
    return re.sub(r"[\W_]+", "_", snake_case(name)).strip("_")


def parts_of(name: str) -> list[str]:
    """Return the names on the way to a nested column. The point in `gpt-3.5` separates none."""
    return re.split(r"\.(?!\d)", name)


@lru_cache(maxsize=8192)
def ranks_of(name: str) -> dict[str, int]:
    """Return the roles that a column `a.b` may have, each with its `Rank`."""
    if len(name) > _LONGEST_NAME:
        return {}
    *parents, leaf = map(words_of, parts_of(name))
    inner = [parent for parent in parents if not _WRAPPER.fullmatch(parent)]
    # The text of a `response` is the response, and no `text` such as a task has.
    unwrapped = parents if parents and leaf in _BODIES else [*inner, leaf]
    readings = {"_".join((*parents, leaf)), "_".join(unwrapped)}
    ranks = {}
    for role, patterns in _COMPILED.items():
        fitting = (rank for rank, one in enumerate(patterns) if any(map(one.fullmatch, readings)))
        if (rank := next(fitting, None)) is not None:
            is_text = role in ("answer", "either", "truth")
            ranks[role] = max(rank, Rank.CLEAR) if parents and is_text else rank
    if parents and is_of_a_judge(name) and "verdict" in ranks_of(leaf):
        ranks.setdefault("verdict", max(ranks_of(leaf)["verdict"], Rank.CLEAR))
    if "metric" in ranks:
        ranks["score"] = Rank.USUAL
        if "_" in leaf and "not_score" not in ranks_of(leaf.rpartition("_")[2]):
            ranks.pop("not_score", None)  # `token_f1` is a score, and `recall_count` is none.
    if "either" in ranks and parents and "answer" in ranks and ranks["answer"] <= Rank.CLEAR:
        del ranks["either"]  # `prediction.answer` says whose it is
    if "either" in ranks or ranks.get("truth", Rank.NONE) <= Rank.CLEAR:
        ranks.pop("answer", None)
        ranks.pop("verdict", None)
    return ranks


def rank_of(name: str, role: str) -> int:
    return ranks_of(name).get(role, Rank.NONE)


def has_role(name: str, *roles: str, at_least: int = Rank.ANY) -> bool:
    ranks = ranks_of(name)
    return any(role in ranks and ranks[role] <= at_least for role in roles)


def is_of_a_judge(name: str) -> bool:
    """Return whether a nested column, such as `judge.model`, is the judge's and not the run's."""
    return any(_JUDGE.fullmatch(words_of(parent)) for parent in parts_of(name)[:-1])


def is_qualifier(words: str) -> bool:
    """Return whether these words say which answer a column holds, and not whose it is."""
    return _QUALIFIER.fullmatch(words) is not None


def names_a_model(name: str) -> bool:
    return _MODEL_NAME.search(words_of(name)) is not None


@lru_cache(maxsize=8192)
def key_of(name: str) -> str:
    """Return the key of the column `A b.c` in a flattened row: `ab.c`."""
    return ".".join(map(squash, parts_of(name)))
