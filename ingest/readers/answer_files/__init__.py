"""Readers for files with a row for each task: answers, ground truth and scores.

docs/inputs.md and docs/scores.md describe them.
"""

from ...source import Format
from . import answers, judgements, truth

FORMATS: tuple[Format, ...] = (judgements.FORMAT, truth.FORMAT, answers.FORMAT)
