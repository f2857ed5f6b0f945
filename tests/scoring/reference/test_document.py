import pytest

from tracemart.scoring.reference import InvalidReference, compile_document

STEPS = {"reference_trajectory": ["Tool: a"]}


def test_defaults():
    document = compile_document(STEPS)
    assert (document.project, document.models, document.target_tools) == (None, (), ())
    assert document.extract_types == ("SPAN", "CHAIN", "AGENT", "LLM", "TOOL")
    assert (document.retries, document.tasks, document.warnings) == ("keep", {}, ())


def test_every_key():
    document = compile_document(
        {
            "project_name": 2024,
            "models": ["Model-A"],
            "extract_types": ["Tool", "Planner"],
            "target_tools": ["Tool: a", "b", {"Tool": "c"}, "a", "mcp:d"],
            "retries": "collapse",
            "tasks": {"007": ["LLM: *", {"Planner": "p"}, "Tool: a"], "8": []},
        }
    )
    assert (document.project, document.models) == ("2024", ("Model-A",))
    assert document.target_tools == ("a", "b", "c", "mcp:d")
    assert (document.retries, document.default) == ("collapse", None)
    assert {task: reference.to_json() for task, reference in document.tasks.items()} == {
        "007": '["PLANNER: p","TOOL: a"]',
        "8": "[]",
    }


def test_names_are_cleaned_everywhere_but_in_arguments():
    document = compile_document(
        {
            "reference_trajectory": ['Tool: a._use with {"x": "._use"}', "Tool: b"],
            "target_tools": ["a._use"],
            "permutable_tool_groups": [["a", "Tool: b._use"]],
        },
        clean_name=lambda name: name.replace("._use", ""),
    )
    assert document.default.steps[0].label == 'TOOL: a with {"x": "._use"}'
    assert (document.target_tools, document.default.variant_count) == (("a",), 4)


@pytest.mark.parametrize(
    ("fields", "location", "message"),
    [
        ({"reference_trajectory": ["Tool: a", "Tol: b"]}, ("reference_trajectory", 1), "kind TOL"),
        ({**STEPS, "extract_types": ["LLM"]}, ("reference_trajectory",), "none of these steps"),
        (
            {"tasks": {"1": []}, "extract_types": "LLM", "target_tools": ["a"]},
            ("target_tools",),
            "leaves out Tool",
        ),
    ],
)
def test_what_filtering_hides_is_a_warning(fields, location, message):
    ((place, text),) = compile_document(fields).warnings
    assert place == location
    assert message in text


@pytest.mark.parametrize(
    ("data", "location", "message"),
    [
        (["Tool: a"], (), "Expected a mapping"),
        ({"models": ["m"]}, (), "no steps"),
        ({"reference_trajectory": None}, ("reference_trajectory",), "a list of steps"),
        ({**STEPS, "target_tool": []}, ("target_tool",), "Did you mean 'target_tools'"),
        ({**STEPS, "retries": "colapse"}, ("retries",), "Did you mean 'collapse'"),
        ({**STEPS, "extract_types": []}, ("extract_types",), "every path is empty"),
        ({**STEPS, "models": ["a", 3.5]}, ("models", 1), "quotes"),
        ({**STEPS, "dynamic_matching": "maybe"}, ("dynamic_matching",), "true or false"),
        (
            {**STEPS, "dynamic_matching": {"batching": False}},
            ("dynamic_matching", "batching"),
            "Did you mean 'tool_batching'",
        ),
        (
            {**STEPS, "dynamic_matching": {"llm_insertion": ["g"]}},
            ("dynamic_matching", "llm_insertion", 0),
            "No tool group is named 'g'",
        ),
        (
            {"tasks": {"7": [{"repeat": "Tool: a", "min": 10**6}]}},
            ("tasks", "7", 0),
            "task '7' is beyond the limits",
        ),
    ],
)
def test_errors(data, location, message):
    with pytest.raises(InvalidReference, match=message) as caught:
        compile_document(data)
    assert caught.value.location == location


def test_a_reference_that_filtering_pushes_beyond_the_limits_is_refused_at_once():
    items = [[f"AGENT: {n}", f"Tool: {n}*"] for n in range(17)]
    fields = {"reference_trajectory": [{"any_order": items}, "Tool: end"]}
    compile_document(fields)
    with pytest.raises(InvalidReference, match="17 items"):
        compile_document(fields | {"extract_types": ["Tool"]})
