"""tracemart.yml: what it can hold, and how it is read."""

from .loading import SETTINGS_FILE, load_settings
from .schema import AnswerRules, CheckRule, SessionDetail, Settings

__all__ = [
    "SETTINGS_FILE",
    "AnswerRules",
    "CheckRule",
    "SessionDetail",
    "Settings",
    "load_settings",
]
