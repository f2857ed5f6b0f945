"""Synthetic home-made result files, one folder for each shape. No two folders share a task."""

import json

TRUTHS = ("red", "blue", "white", "green")
# The otter gets three right, and the vole one.
ANSWERS = {"otter": ("red", "blue", "white", "grey"), "vole": ("red", "pink", "grey", "grey")}
PROSE = "The glaze that was asked about comes out of a hot kiln in a shade of {}."
WITHOUT_ID = ("question", "gold", "pred", "correct")


def rows(folder, model="otter"):
    return [
        {"id": f"{folder}-{n}", "question": f"Glaze {n} of {folder}?", "gold": truth}
        | {"pred": answer, "correct": answer == truth}
        for n, (truth, answer) in enumerate(zip(TRUTHS, ANSWERS[model], strict=True))
    ]


def only(rows, *names):
    return [{name: row[name] for name in names} for row in rows]


def csv(rows):
    lines = [rows[0], *(row.values() for row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def _several_models():
    def both(folder):
        return {model: rows(folder, model) for model in ANSWERS}

    def per_task(folder, cells):
        return [
            {"id": pair[0]["id"], "gold": pair[0]["gold"]}
            | cells(dict(zip(ANSWERS, only(pair, "pred", "correct"), strict=True)))
            for pair in zip(*both(folder).values(), strict=True)
        ]

    def flat(models):
        return {f"{m}_{name}": value for m, own in models.items() for name, value in own.items()}

    def listed(models):
        return {"replies": [{"model": model} | own for model, own in models.items()]}

    def long(folder, column):
        return [row | {column: model} for model, own in both(folder).items() for row in own]

    return {
        "column/all.csv": csv(long("column", "model")),
        "method/all.jsonl": long("method", "method"),
        "grid/all.csv": csv(long("grid", "beast")),
        "tuned/all.json": {
            "baseline": [row | {"model": "m"} for row in rows("tuned", "vole")],
            "improved": [row | {"model": "m"} for row in rows("tuned")],
        },
        "keyed/all.json": both("keyed"),
        "listed/all.json": json.dumps(
            [
                {"model": model, "accuracy": stated, "results": own}
                for (model, own), stated in zip(both("listed").items(), (0.75, 0.5), strict=True)
            ]
        ),
        "wide/all.csv": csv(per_task("wide", flat)),
        "nested/all.jsonl": per_task("nested", dict),
        "inner/all.jsonl": per_task("inner", listed),
    }


def _judging():
    lenient = [row | {"correct": True} for row in rows("lenient")]
    essays = [row | {"pred": PROSE.format(row["pred"])} for row in rows("essays")]
    ragas = [
        {"user_input": row["question"], "response": PROSE.format(row["pred"])}
        | {"reference": PROSE.format(row["gold"]), "faithfulness": n / 4, "context_recall": 1.0}
        for n, row in enumerate(rows("ragas"))
    ]
    judged = [
        {"id": row["id"], "response": row["pred"]}
        | {"judge": {"model": "heron", "tone": {"score": n + 1, "reason": "Curt."}, "depth": 2}}
        for n, row in enumerate(rows("judged"))
    ]
    graded = {
        f"graded/{n}.json": {"task_id": f"graded-{n}", "response": "Red.", "score": score}
        for n, score in enumerate((0, 1, 0.5, 0.5))
    }
    # The agent's own claim must not stand in for the verdict that one file lacks.
    claimed = {
        f"claimed/{n}.json": {"task_id": f"claimed-{n}", "response": "Red.", "success": n < 3}
        | ({"eval": {"result": "pass" if n == 1 else "fail"}} if n else {})
        for n in range(4)
    }
    flagged = {
        f"flagged/{n}.json": {"task_id": f"flagged-{n}", "response": "Red.", "success": True}
        for n in range(3)
    }
    return (
        graded
        | flagged
        | claimed
        | {
            "lenient/run.csv": csv(lenient),
            "lenient/questions.csv": csv(only(lenient, "id", "question", "gold")),
            "essays/run.jsonl": only(essays, "question", "gold", "pred"),
            "essays/chinese.jsonl": [
                {
                    "question": "釉是什么颜色",
                    "reference": "红色",
                    "response": "这种釉从高温窑里出来以后是红色的",
                }
            ],
            "ragas/run.csv": csv(ragas),
            "judged/run.jsonl": judged,
            "blank/run.csv": csv([row | {"pred": ""} for row in rows("blank")]),
            "commas/run.csv": "question;faithfulness\nRot?;0,5\nBlau?;0,25\nGrau?;1\n",
            "unanswered/run.csv": csv(only(rows("unanswered"), "id", "gold", "correct")),
        }
    )


def _summaries():
    used = [
        row
        | {"seconds": 2.5, "usage": {"prompt_tokens": 90, "completion_tokens": 10 * n}}
        | {"cost": 0.25, "f1": n / 4}
        for n, row in enumerate(rows("summed"))
    ]
    summary = {"total": 4, "passed": 2, "avg_f1": 0.375, "total_cost": 1, "by_level": {"total": 9}}
    footed = [
        row | {"correct": int(row["correct"])} for row in only(rows("footed"), "id", "correct")
    ]
    return {
        "summed/run.json": {"summary": summary, "details": used, "failures": used[3:]},
        "parted/run.json": json.dumps(
            [
                {
                    "model": model,
                    "subject": n,
                    "total": 2,
                    "results": rows("parted", model)[n : n + 2],
                }
                for model in ANSWERS
                for n in (0, 2)
            ]
        ),
        "footed/run.csv": csv(footed) + "Average,0.75\n",
        "closed/run.jsonl": [*rows("closed"), {"accuracy": 75.0, "total": 4}],
    }


def _repeats():
    restarted = [
        row | {"id": n % 2, "subject": "ab"[n // 2]} for n, row in enumerate(rows("restarted"))
    ]
    alike = [
        row | {"question": "Which glaze is it?"} for row in only(rows("alike"), "gold", "pred")
    ]
    return {
        "restarted/run.csv": csv(restarted),
        "alike/run.csv": csv(alike),
        "twice/run.csv": csv(
            only(rows("twice") + rows("twice", "vole")[1:2], "question", "correct")
        ),
        "sampled/run.jsonl": rows("sampled") + rows("sampled", "vole"),
        "counted/run.jsonl": [
            row | {"n": n} for n, model in enumerate(ANSWERS) for row in rows("counted", model)
        ],
        "filed/run.json": {
            pair[0]["id"]: only(pair, "pred", "correct")
            for pair in zip(rows("filed"), rows("filed", "vole"), strict=True)
        },
        "checked/run.json": {
            "results": [
                row | {"status": "pass" if n else "fail", "diffs": [{"expected": 1, "actual": 2}]}
                for n, row in enumerate(only(rows("checked"), "id", "question"))
            ]
        },
        "resumed/run.jsonl": rows("resumed", "vole") + rows("resumed")[1:2],
    }


def _beside_others():
    def marks(folder):
        return [{"task_id": row["id"], "score": n % 2} for n, row in enumerate(rows(folder))]

    cache = rows("cache")
    return {
        "alone/night.jsonl": marks("alone"),
        "marked/run.csv": csv(rows("marked")),
        "marked/night.jsonl": marks("marked"),
        "cache/metadata.csv": csv(only(cache, "id", "gold")),
        "cache/otter.json": {row["id"]: row["pred"] for row in cache},
        "cache/pictures.json": {row["id"]: "pot.png" for row in cache},
        "games/high.csv": "id,score\ngames-1,900\ngames-2,40\n",
    }


def files():
    return _several_models() | _judging() | _summaries() | _repeats() | _beside_others()


def numbered(folder, model="otter", start=1):
    return [row | {"id": n} for n, row in enumerate(rows(folder, model), start)]


def _pair(folder, beside_ids, alone):
    return {
        f"{folder}/otter.csv": csv(only(rows(folder), "id", *beside_ids)),
        f"{folder}/vole.jsonl": only(rows(folder, "vole"), *alone)[::-1],
    }


def without_ids():
    """Runs without ids, beside runs that give ids to the same questions."""
    indexed = [row | {"idx": n} for n, row in enumerate(only(rows("indexed", "vole"), *WITHOUT_ID))]
    return {
        **_pair("truths", WITHOUT_ID, WITHOUT_ID),
        **_pair("verdicts", ("question", "correct"), ("question", "correct")),
        "indexed/otter.csv": csv(rows("indexed")),
        "indexed/vole.json": {"results": indexed},
        # Each id here stands for a question of either benchmark.
        "two/east.csv": csv(numbered("east")),
        "two/west.csv": csv(numbered("west")),
        "two/both.csv": csv(only(rows("east") + rows("west"), *WITHOUT_ID)),
        "few/otter.csv": csv(rows("few")[:2]),
        "few/vole.csv": csv(only(rows("few", "vole"), *WITHOUT_ID)),
    }
