"""Dataclasses that were saved with `str()`, such as `Step(number=1, error=ValueError('x'))`."""

import ast
import re
import warnings

from .fields import Object

# Strings come first, so that what looks like an enum or an object inside one is left alone.
_NOT_PYTHON = re.compile(
    r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|<[\w.]+: ('[\w -]*'|\d+)>|<[\w.]+ [^<>]*>"""
)


def object_in_repr(text: str) -> Object | str:
    """Its fields, or the text if it is no such thing. An exception gives `type` and `message`."""
    source = _NOT_PYTHON.sub(lambda found: found[1] or found[2] or "None", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = _value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return text
    return value if isinstance(value, dict) else text


def _value(node: ast.expr | None) -> object:
    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return value
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return list(map(_value, items))
        case ast.Dict(keys=keys, values=values):
            return {str(_value(key)): _value(item) for key, item in zip(keys, values, strict=True)}
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords):
            fields = {str(keyword.arg): _value(keyword.value) for keyword in keywords}
            return {"type": name, "message": _value(arguments[0])} if arguments else fields
    return None
