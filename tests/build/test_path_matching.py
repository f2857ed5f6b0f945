import json

import pyarrow as pa

from tracemart.build.udfs.path_matching import MATCH_TYPE, match_paths

REFERENCE = json.dumps(["Tool: a", "Tool: b"])
ROW_FIELDS = [field.name for field in MATCH_TYPE.field("alignment").type.value_type]


def matched(*cases):
    texts = pa.list_(pa.string())
    result = match_paths(
        pa.chunked_array([[reference for reference, _ in cases]], pa.string()),
        pa.chunked_array([[steps for _, steps in cases]], texts),
        pa.chunked_array([[[""] * len(steps) for _, steps in cases]], texts),
    )
    result.validate(full=True)
    assert result.type == MATCH_TYPE
    return result.to_pylist()


def rows(*values):
    return [dict(zip(ROW_FIELDS, each, strict=True)) for each in values]


def test_an_unscored_path_has_only_an_error_and_leaves_its_neighbours_alone():
    first, unscored, empty, last = matched(
        (REFERENCE, ["Tool: a", "Tool: z"]),
        ("not JSON", ["Tool: a"]),
        ("[]", []),
        (REFERENCE, ["Tool: b"]),
    )
    assert first == {
        **{"exact_match": False, "in_order_match": False, "any_order_match": False},
        **{"precision": 0.5, "recall": 0.5, "f1": 0.5, "matched_steps": 1, "error": None},
        "variant": ["TOOL: a", "TOOL: b"],
        "alignment": rows(
            (1, "matched", "TOOL: a", 1, 1, True),
            (2, "missing", "TOOL: b", 2, None, False),
            (3, "extra", None, None, 2, None),
        ),
    }
    assert unscored.pop("error").startswith("Not valid JSON")
    assert set(unscored.values()) == {None}
    assert (empty["exact_match"], empty["variant"], empty["alignment"]) == (True, [], [])
    assert last["alignment"] == rows(
        (1, "missing", "TOOL: a", 1, None, False), (2, "matched", "TOOL: b", 2, 1, True)
    )


def test_batches_with_no_match_in_them():
    assert matched() == []
    assert matched(("not JSON", []))[0]["alignment"] is None
