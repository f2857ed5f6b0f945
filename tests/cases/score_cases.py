"""Synthetic inputs for the `scores` warehouse. Random ones are seeded, and kept for checking."""

import random

from tests.cases.worked_cases import HOSTILE, answers, llm, session, span, tools, truth

RANDOM = random.Random(19)
ODD_NAME = "a_b & 100% #1 {x} ~^\\ <i>|`[l](u) @me --- é 東京 😀"
SETTINGS = {
    "keys": {"scores": ["helpful", "judge.depth"]},
    "runs": [{"match": "versions/*", "split_by": "service.version"}],
    "datasets": {
        "judged/metadata": {"verdict": {"score": "rating", "min": 4}},
        "course/metadata": {"tasks": [*(f"c{n}" for n in range(20)), "nowhere"]},
        "narrow": {"tasks": ["n0", "n1"]},
        "tone": {"verdict": {"score": "label", "labels": ["Good"]}},
    },
}


def marks(tasks, low, high, trials):
    return {
        f"r{task}": [RANDOM.randint(low, high) for _ in range(RANDOM.choice(trials))]
        for task in range(tasks)
    }


RUBRIC = {"rubric/new": marks(30, 3, 5, (1, 2, 3)), "rubric/old": marks(25, 1, 5, (2,))}
CATEGORIES = {f"s{n}": ("maths", "law", "code")[n % 3] for n in range(60)}
SLICED = {
    "sliced/a": {
        task: RANDOM.random() < (0.1 if c == "law" else 0.9) for task, c in CATEGORIES.items()
    },
    "sliced/b": {task: RANDOM.random() < 0.8 for task in CATEGORIES},
}
TOOL_CALLS = {
    "arch/M/flat": [RANDOM.randint(1, 4) for _ in range(9)],
    "arch/N/flat": [RANDOM.randint(3, 9) for _ in range(14)],
    "arch/M/deep": [RANDOM.randint(5, 12) for _ in range(11)],
}
DEEP_SUCCESSES = 4
# The tasks differ far more than the runs do, so only a paired test finds the gain.
STEADY_GAIN = {
    "steady/new": [5 * n + 1 + n % 3 / 4 for n in range(20)],
    "steady/old": [5 * n for n in range(20)],
}


def chat(task, tokens=100, tool=None, **fields):
    call = {"tool_calls": [{"id": "1", "function": {"name": tool, "arguments": "{}"}}]}
    usage = {"prompt_tokens": tokens, "completion_tokens": 0}
    reply = {"role": "assistant", "content": "Done.", "usage": usage} | (call if tool else {})
    return {"task_id": task, "messages": [{"role": "user", "content": "Go."}, reply], **fields}


def versioned(trace, version, is_right):
    root = span(trace, 1, None, "AGENT", "a", 0, 2, task_id=f"v{trace % 3}", is_correct=is_right)
    resource = {"resource": {"attributes": {"service.version": version}}}
    return [root | resource, llm(trace, 2, 1, 0, 1) | resource]


def files():
    found = {"tracemart.yml": SETTINGS}
    for run, tasks in RUBRIC.items():
        found[f"{run}.jsonl"] = [
            chat(task, trial=trial, reward=mark)
            for task, given in tasks.items()
            for trial, mark in enumerate(given)
        ]
    for run, tasks in SLICED.items():
        found[f"{run}.jsonl"] = [
            chat(task, success=won, category=CATEGORIES[task], note=f"n{task}")
            for task, won in tasks.items()
        ]
    for run, calls in TOOL_CALLS.items():
        for n, count in enumerate(calls):
            reports = 0 if run.endswith("deep") and n >= DEEP_SUCCESSES else 2
            found |= session(f"{run}/test_results/{n}", tools(*"abcdefghijkl"[:count]), reports)
    for run, values in STEADY_GAIN.items():
        found[f"{run}.jsonl"] = [
            {
                "task_id": f"y{n}",
                "answer": "x",
                "judge_score": value,
                "topic": ("even", "odd")[n % 2],
            }
            for n, value in enumerate(values)
        ]
    gate = [f"g{n}" for n in range(20)]
    questions = [
        ("1. Web browser\n2. PDF access", "a.PDF"),
        ("1. A PDF viewer", "b.pdf"),
        ("1. Abacus", ""),
        ("None", "c.xlsx"),
    ]
    return found | {
        "gate/base.jsonl": [chat(t, 100 + n, success=True, score=4) for n, t in enumerate(gate)],
        "gate/worse.jsonl": [chat(t, 100 + n, success=n >= 5) for n, t in enumerate(gate)],
        "gate/greedy.jsonl": [
            chat(t, 12 * (100 + n), "search", success=True, score=3.5) for n, t in enumerate(gate)
        ],
        "gate/crashy.jsonl": [
            chat(t, success=True, score=5) if n < 8 else {"task_id": t, "error": "OSError: x"}
            for n, t in enumerate(gate)
        ],
        "judged/metadata.jsonl": truth(j1="a", j2="b", j3="c", j4="d"),
        "judged/one.jsonl": answers(j1="an a", j2="b", j3="", j4="d"),
        "judged/two.jsonl": answers(j1="x", j2="y"),
        "judged/labels.csv": "run,task_id,rating,reason\none,j1,5,Close\none,J2,3,Terse\n"
        "two.jsonl,j1,4,\ntwo,j2,2,\ntwo,j9,5,\nthree,j1,5,\n",
        "judged/two.scores.jsonl": [
            {"task_id": "j1", "name": "style", "value": value} for value in (1, 2)
        ],
        "judged/unclear_scores.jsonl": [{"task_id": "j1", "score": 1}],
        "redone/run.jsonl": [{"task_id": task, "answer": "x"} for task in ("e1", "e2", "e1")],
        "redone/labels.csv": "run,task_id,attempt,mark\nredone/run,e1,1,1\nredone/run,e1,2,5\n"
        "redone/run,e2,0,3\n",
        "tone/run.jsonl": [chat(f"o{n}", conversation_id=f"talk-{n}") for n in range(3)],
        "tone/people.csv": "session_id,label\ntalk-0,good\ntalk-1,rude\n",
        "fields/run.jsonl": [
            {"task_id": "f1", "answer": "x", "helpful": 2, "judge": {"depth": 7}, "a_score": 1e300},
            {"task_id": "f2", "answer": "y", "helpful": 4, "scores": {"f1": 0.5}},
        ],
        "own/run.jsonl": [{"task_id": f"w{n}", "answer": "x", "correct": n > 0} for n in range(4)],
        "own/chats.jsonl": [chat(f"w{n}", correct=n > 1, model_answer="x") for n in range(4)],
        "course/metadata.jsonl": truth(**{f"c{n}": "x" for n in range(165)}),
        "course/mine.jsonl": answers(**{f"c{n}": "x" if n > 1 else "y" for n in range(20)}),
        "course/all.jsonl": answers(**{f"c{n}": "x" if n < 10 else "y" for n in range(165)}),
        "narrow/run.jsonl": [chat(f"n{n}", tool="pay", success=n == 0) for n in range(5)],
        "versions/traces/a.jsonl": [
            row
            for trace in range(30, 36)
            for row in versioned(trace, "1.0" if trace < 33 else "1.1", trace < 33)
        ],
        "versions/by_trace.jsonl": [{"trace_id": f"{30:032x}", "score": 0.25}],
        "types/metadata.jsonl": [
            {"task_id": f"q{n}", "Final answer": "x", "Level": 1 + n // 2, "file_name": file}
            | {"Annotator Metadata": {"Tools": needs}}
            for n, (needs, file) in enumerate(questions)
        ],
        "types/run.jsonl": answers(q0="x", q1="y", q2="x", q3="y"),
        **{
            f"odd/{name}.jsonl": [
                chat(task, success=n > 0, model=model, scores={ODD_NAME: n}, kind=task)
                | {"messages": [{"role": "assistant", "content": "<script>secret words ```"}]}
                for n, task in enumerate([HOSTILE, ODD_NAME] * 2)
            ]
            for name, model in (("one", ODD_NAME), ("two", HOSTILE))
        },
    }
