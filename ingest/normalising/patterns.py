"""Users' regular expressions, with a limit on the time that they may take.

They run on `re`, which stops for a signal. The `regex` package has timeouts, but gives `\\w`, `\\s`
and braces other meanings, which would change scores.
"""

import re
import signal
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from tracemart.errors import TracemartError

Result = TypeVar("Result")

# A pattern has a reserve of processor time, which each text tops up a little. So one that is merely
# slow on every text is stopped too, and a sound one never is, however many texts there are.
_RESERVE_SECONDS = 5.0
_SECONDS_PER_TEXT = 0.01
_SECONDS_PER_CHARACTER = 1e-5
_CHECK_EVERY_SECONDS = 0.25

_deadline: float | None = None


class PatternTooSlow(TracemartError):
    """A user's pattern ran out of time. It ends the command, as the next file would be as slow."""


class _OutOfTime(Exception):
    pass


class UserPattern:
    """A regular expression with a time limit, on the main thread only, which signals reach."""

    def __init__(self, pattern: str, setting: str) -> None:
        self.compiled = re.compile(pattern)
        self._setting = setting
        self._reserve = _RESERVE_SECONDS

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._limited(text, self.compiled.search, text, start)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._limited(text, self.compiled.match, text, start)

    def sub(self, replacement: str, text: str) -> str:
        return self._limited(text, self.compiled.sub, replacement, text)

    def _limited(self, text: str, method: Callable[..., Result], *arguments: Any) -> Result:
        global _deadline
        if threading.current_thread() is not threading.main_thread() or not _has_timer():
            return method(*arguments)
        allowed = self._reserve + _SECONDS_PER_TEXT + _SECONDS_PER_CHARACTER * len(text)
        deadline = time.thread_time() + allowed
        try:
            _deadline = deadline
            signal.setitimer(signal.ITIMER_VIRTUAL, _CHECK_EVERY_SECONDS, _CHECK_EVERY_SECONDS)
            result = method(*arguments)
            _deadline = None
            if (left := deadline - time.thread_time()) < 0:
                raise _OutOfTime
        except _OutOfTime:
            self._reserve = _RESERVE_SECONDS
            raise self._too_slow(text) from None
        finally:
            _deadline = None
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self._reserve = min(left, _RESERVE_SECONDS)
        return result

    def _too_slow(self, text: str) -> PatternTooSlow:
        return PatternTooSlow(
            f"The pattern '{self.compiled.pattern}' in the setting {self._setting} takes too long, "
            f"and was stopped on a text that starts {text[:60]!r}. Rewrite it in tracemart.yml so "
            "that a text can fit it in one way only: for example, a+ instead of (a+)+."
        )


@lru_cache(maxsize=1024)
def user_pattern(pattern: str, setting: str) -> UserPattern:
    """Return the same `UserPattern` each time, so that its reserve of time carries over."""
    return UserPattern(pattern, setting)


@lru_cache(maxsize=1)
def _has_timer() -> bool:
    """Set up the timer and return True, unless there is none, as on Windows, or it is in use."""
    if not hasattr(signal, "setitimer") or signal.getsignal(signal.SIGVTALRM) != signal.SIG_DFL:
        return False
    signal.signal(signal.SIGVTALRM, _check_deadline)
    return True


def _check_deadline(number: int, frame: object) -> None:
    if _deadline is not None and time.thread_time() > _deadline:
        raise _OutOfTime
