import json
from itertools import permutations

import pytest

from tests.scoring.matcher import brute_force
from tracemart.scoring.reference import InvalidReference, compile_document

# One letter a step, so that a variant reads as a word. Small letters are tools.
STEPS = {"A": "AGENT: agent", "L": "LLM: *", "C": "CHAIN: tools", "S": "SPAN: stage"}
LETTERS = {step: letter for letter, step in STEPS.items()}


def steps(word):
    return [STEPS.get(letter, f"Tool: {letter}") for letter in word]


def compiled(word, groups=(), **layers):
    return compile_document(
        {
            "reference_trajectory": steps(word),
            "permutable_tool_groups": {group: list(group) for group in groups},
            "dynamic_matching": layers,
        }
    )


def words(document):
    variants = brute_force.variants(json.loads(document.default.to_json()), 0, limit=1000)
    return {"".join(LETTERS.get(step[0], step[0][-1]) for step in each) for each in variants}


def batched(*groupings):
    return {"".join("ALC" + "w" * int(size) for size in sizes) for sizes in groupings}


def recruitment(**fields):
    rest = "AL" + "SLpLsL" + "SLcdeL"
    return compile_document(
        {
            "reference_trajectory_3x": steps("SALCwww" + rest),
            "reference_trajectory_4x": steps("SALCwwww" + rest),
            "permutable_tool_groups": {"evaluation": steps("ps"), "interview": steps("cde")},
            **fields,
        }
    )


@pytest.mark.parametrize(
    ("layers", "count"),
    [
        (None, (4 + 7) * 2 * 6 * 4),
        ({"tool_batching": False}, 2 * 2 * 6 * 4),
        ({"llm_insertion": "no"}, (4 + 7) * 2 * 6),
        ({"tool_permutation": "Off"}, (4 + 7) * 4),
        ({"tool_batching": {"groupings": "all"}}, (4 + 8) * 2 * 6 * 4),
        (False, 2),
    ],
)
def test_the_recruitment_reference(layers, count):
    document = recruitment(dynamic_matching=layers)
    assert document.default.variant_count == len(words(document)) == count
    assert document.warnings == ()


def test_widening_tells_what_each_layer_did():
    widening = recruitment().widening
    assert widening[:4] == (
        "reference_trajectory_3x: 1 variant as written",
        "  tool_batching: 3 calls of 'TOOL: w' are regrouped: 4 variants",
        "  llm_insertion: an optional 'LLM: *' stands between the tools of 'interview': "
        "16 variants",
        "  tool_permutation: the 2 tools of 'evaluation' swap; the 3 tools of 'interview' swap: "
        "192 variants",
    )
    assert widening[-1] == "2 alternatives together: 528 variants"


def test_layers_act_before_steps_are_filtered():
    document = recruitment(extract_types=["tool"])
    assert document.default.variant_count == len(words(document)) == 2 * 2 * 6
    assert words(
        compile_document({"reference_trajectory": steps("ALCww"), "extract_types": ["LLM", "Tool"]})
    ) == {"Lww", "LwLw"}


FOUR = ("1111", "211", "121", "112", "31", "13", "4")


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("ALCwww", batched("111", "12", "21", "3")),
        ("ALCwALCww", batched("111", "12", "21", "3")),
        ("ALCwwww", batched(*FOUR)),
        ("ALCwwALCww", batched(*FOUR, "22")),
        ("ALCwwx", {"ALCwwx", "ALCwALCwx"}),
        ("ALCwALCx", {"ALCwALCx"}),
        ("ALww", {"ALww"}),
    ],
)
def test_batching(word, expected):
    assert words(compiled(word)) == expected


def test_batching_overrides():
    assert words(compiled("ALCww", tool_batching={"turn": steps("LC")})) == {"ALCww", "ALCwLCw"}
    assert words(compiled("SLww", tool_batching={"turn": steps("L")})) == {"SLww", "SLwLw"}
    chosen = {"groupings": [[1, 3], [4]]}
    assert words(compiled("ALCwwww", tool_batching=chosen)) == batched("13", "4")
    assert words(compiled("ALCww", tool_batching=chosen)) == batched("11", "2")


def test_insertion():
    def inserted(word, **layers):
        return words(compiled(word, ["abc"], tool_permutation=False, **layers))

    assert inserted("abc") == {"abc", "aLbc", "abLc", "aLbLc"}
    assert inserted("aSb") == {"aSb"}
    assert inserted("aSb", llm_insertion=["abc"]) == {"aSb", "aSLb"}
    assert inserted("abc", llm_insertion=[]) == {"abc"}


@pytest.mark.parametrize(
    ("word", "groups", "expected"),
    [
        ("aSbLLc", ["abc"], {f"{x}S{y}LL{z}" for x, y, z in permutations("abc")}),
        ("aSaSb", ["ab"], {"aSaSb", "aSbSa", "bSaSa"}),
        ("axyb", ["ab", "xy"], {"axyb", "ayxb", "bxya", "byxa"}),
        ("axby", ["ab", "xy"], {"axby", "aybx", "bxay", "byax"}),
        ("ALCwwx", ["wx"], {"ALCwwx", "ALCwxw", "ALCxww", "ALCwALCwx", "ALCwALCxw", "ALCxALCww"}),
    ],
)
def test_permutation(word, groups, expected):
    assert words(compiled(word, groups, llm_insertion=False)) == expected


def test_layers_leave_structured_items_as_they_are():
    document = compile_document(
        {
            "reference_trajectory": ["Tool: a", {"optional": steps("ab")}, "Tool: b"],
            "permutable_tool_groups": [["a", {"Tool": "b"}]],
        }
    )
    assert words(document) == {"ab", "ba", "aabb", "baba"}


def test_groups_that_interlock_too_much_are_refused():
    with pytest.raises(InvalidReference, match=r"'reference_trajectory' is beyond.*interlock"):
        compiled("atbucvdwexfygz", ["abcdefg", "tuvwxyz"])


@pytest.mark.parametrize(
    ("document", "location", "message"),
    [
        (compiled("ab", ["xy"]), ("permutable_tool_groups", "xy"), "changes nothing"),
        (compiled("ab", ["abx"]), ("permutable_tool_groups", "abx"), "No list has 'x'"),
        (compiled("abSc", ["abc"]), ("reference_trajectory",), "Only some tools"),
        (compiled("LCww"), ("reference_trajectory",), "no AGENT step"),
        (
            compiled("ALCww", tool_batching={"groupings": [[1, 1]]}),
            ("reference_trajectory",),
            "leaves out [2]",
        ),
    ],
)
def test_a_layer_that_cannot_apply_warns(document, location, message):
    ((place, text),) = document.warnings
    assert place == location
    assert message in text
