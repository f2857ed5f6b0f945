"""The settings in tracemart.yml: their schema, and how they are loaded."""

from .loading import SETTINGS_FILE, load_settings
from .schema import AnswerRules, CheckRule, SessionDetail, Settings, VerdictRule

__all__ = [
    "SETTINGS_FILE",
    "AnswerRules",
    "CheckRule",
    "SessionDetail",
    "Settings",
    "VerdictRule",
    "load_settings",
]
