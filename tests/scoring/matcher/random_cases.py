"""Seeded random references and paths, over few names so that they collide."""

import json

from tests.scoring.matcher.brute_force import compositions, fits

NAMES = ["a", "b", "c", "d", "ab", "ba"]
# These nest, cross and coincide.
WILDCARDS = ["*", "a*", "*a", "*b", "b*"]
ARGUMENTS = [{}, {"x": 1}, {"x": 2}, {"y": 2}, {"x": 1, "y": 2}]
CALLS = [(name, json.dumps(arguments)) for name in [*NAMES, "z"] for arguments in ARGUMENTS]


def random_step(rng, overlap):
    if rng.random() >= overlap:
        return f"Tool: {rng.choice(NAMES)}"
    if rng.random() < 0.6:
        return f"Tool: {rng.choice(WILDCARDS)}"
    return {
        "step": f"Tool: {rng.choice(['a', 'a', 'a*'])}",
        "args": rng.choice(ARGUMENTS),
        "match": rng.choice(["subset", "subset", "exact", "superset"]),
    }


def random_item(rng, depth, overlap):
    def item():
        return random_item(rng, depth - 1, overlap)

    def items(least, most):
        return [item() for _ in range(rng.randint(least, most))]

    if depth == 0 or rng.random() < 0.35:
        return random_step(rng, overlap)
    match rng.choice(["list", "list", "optional", "one_of", "repeat", "any_order", "batch"]):
        case "list":
            return items(0, 3)
        case "optional":
            return {"optional": item()}
        case "one_of":
            return {"one_of": items(1, 3)}
        case "repeat":
            least = rng.randint(0, 2)
            bound = rng.choice([{}, {"max": least + rng.randint(0, 2)}, {"max": 9}])
            return {"repeat": item(), "min": least, **bound}
        case "any_order":
            members = items(1, 4)
            gaps = [item() for _ in members[1:]]
            return {"any_order": members, **rng.choice([{}, {"between": item()}, {"gaps": gaps}])}
    count = rng.randint(1, 3)
    chosen = [list(sizes) for sizes in compositions(count) if rng.random() < 0.4]
    groupings = {"groupings": chosen} if chosen else {}
    return {"batch": item(), "count": count, "turn": item(), **groupings}


def random_reference(rng, overlap):
    return [random_item(rng, rng.randint(1, 3), overlap) for _ in range(rng.randint(0, 4))]


def random_path(rng, variants, longest):
    """Mostly a variant with a few slips, as a real session is."""
    if rng.random() < 0.2:
        return [rng.choice(CALLS) for _ in range(rng.randint(0, longest))]
    short = [variant for variant in variants if len(variant) <= longest] or variants
    path = [rng.choice([call for call in CALLS if fits(step, call)]) for step in rng.choice(short)]
    for _ in range(rng.randint(0, 3)):
        slip = rng.choice(["drop", "add", "move", "move"])
        call = rng.choice(CALLS)
        if path and slip != "add":
            call = path.pop(rng.randrange(len(path)))
        if slip != "drop":
            path.insert(rng.randint(0, len(path)), call)
    return path[:longest]


def random_stages(rng):
    """Stages in a row, among them an `any_order` whose items stand nowhere else."""

    def step():
        return f"Tool: {rng.choice('abc')}"

    def stage():
        return rng.choice(
            [
                step(),
                {"optional": "Tool: a"},
                {"optional": [step(), step()]},
                {"repeat": "Tool: b", "min": rng.randint(0, 1), "max": 2},
                {"one_of": [[step(), step()], [step(), step(), step()]]},
            ]
        )

    between = rng.choice([[], step(), {"optional": "Tool: a"}])
    items = ["Tool: x", "Tool: y", "Tool: z"][: rng.randint(2, 3)]
    stages = [step(), stage(), stage(), {"any_order": items, "between": between}]
    return rng.sample(stages, len(stages))


def with_slips(rng, variants):
    """A variant of plain steps, with calls added, moved and dropped. It is never empty."""
    path = [(name, "{}") for name, _, _ in rng.choice(variants)]
    for _ in range(rng.randint(0, 4)):
        call = (rng.choice("abcdxyz"), "{}")
        slip = rng.choice(["drop", "add", "add", "move"])
        if len(path) > 1 and slip != "add":
            call = path.pop(rng.randrange(len(path)))
        if slip != "drop":
            path.insert(rng.randint(0, len(path)), call)
    return path
