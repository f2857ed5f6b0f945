"""The reference language: which paths an agent is allowed to take."""

from .document import ReferenceDocument, compile_document
from .errors import InvalidReference
from .parser import DEFAULT_KINDS
from .reference import Reference
from .steps import Call, Step

__all__ = [
    "DEFAULT_KINDS",
    "Call",
    "InvalidReference",
    "Reference",
    "ReferenceDocument",
    "Step",
    "compile_document",
]
