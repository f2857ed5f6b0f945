"""The patterns that find secrets: by a key's own shape, or by the text around a value.

The prefixes, lengths and placeholders are those that gitleaks 8.30 publishes, and TruffleHog for
the model providers that gitleaks lacks. Lengths are open-ended here, so that a key is found after
its vendor lengthens it or a log cuts it short. Patterns are in RE2's syntax. They meet text that is
itself JSON, where a quote and a line break are written with a backslash.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

_LETTERS_AND_DIGITS, _URL_SAFE, _BASE64 = "[A-Za-z0-9]", r"[\w-]", "[A-Za-z0-9+/]"

# Each vendor's prefix, the characters that follow it, and the fewest of those.
_KEYS = (
    ("sk-(?:proj|svcacct|admin|ant|or-v1|lf)-", _URL_SAFE, 12),  # OpenAI, Anthropic and others
    ("sk-", _LETTERS_AND_DIGITS, 20),  # OpenAI's older keys, DeepSeek
    ("(?:hf|api_org|gsk|pnu|npm|ntn|lin_api)_", _LETTERS_AND_DIGITS, 30),
    ("(?:xai|pplx)-", r"\w", 40),
    ("nvapi-", _URL_SAFE, 40),
    ("r8_", _URL_SAFE, 37),  # Replicate
    ("lsv2_(?:pt|sk)_", r"\w", 32),  # LangSmith
    ("pcsk_", r"\w", 60),  # Pinecone
    ("gh[pousr]_", _LETTERS_AND_DIGITS, 16),
    ("github_pat_", r"\w", 22),
    ("gl(?:pat|dt|rt|cbt|ptt|oas|agent|soat|ft|imt)-", r"(?:\.?[\w-])", 20),  # GitLab
    ("AIza", _URL_SAFE, 35),  # Google
    ("(?:ABSK|bedrock-api-key-)", "[A-Za-z0-9+/=]", 80),  # Amazon Bedrock
    (r"(?:xox[abeoprs](?:\.xox[bp])?|xapp)-\d", _URL_SAFE, 10),  # Slack
    (r"hooks\.slack\.com/(?:services|workflows|triggers)/", _BASE64, 40),
    ("[sr]k_(?:test|live|prod)_", _LETTERS_AND_DIGITS, 16),  # Stripe
    ("pypi-AgE", _URL_SAFE, 50),
    ("(?:dapi|do[opr]_v1_|shp(?:at|ca|pa|ss)_|rubygems_|sntryu_|pul-)", "[a-f0-9]", 32),
    (r"(?:hv[sb]|dp\.pt)\.", _URL_SAFE, 40),  # Vault, Doppler
    (r"SG\.[\w-]{22}\.", _URL_SAFE, 40),  # SendGrid
    ("(?:glc_|glsa_|sntrys_eyJ|ops_eyJ)", r"[\w+/=]", 32),  # Grafana, Sentry, 1Password
    ("(?:PMAK-|HRKU-AA|xkeysib-|sha256~)", _URL_SAFE, 43),  # Postman, Heroku, Brevo, OpenShift
    ("AGE-SECRET-KEY-1", "[A-Z0-9]", 58),
)
_AWS_KEY = r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"
_JWT = r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]*"
_ANY_KEY = "|".join([*(f"{start}{rest}{{{n},}}" for start, rest, n in _KEYS), _AWS_KEY, _JWT])
_KEY_SIGN = "|".join(
    [*(f"{start}{rest}{{4}}" for start, rest, _ in _KEYS), "AKIA|ASIA|ABIA|ACCA", r"\.eyJ"]
)
# A word may also begin after an escape of JSON, of a URL or of a terminal.
_WORD_START = r"\b|\\[nrt]|\\u00[0-9a-fA-F]{2}|%[0-9A-F]{2}|\[[0-9;]*m"

# Between a private key's lines may stand quotes, line numbers or a diff's marks.
_GAP = r"(?:[^A-Za-z]|\\[nrt])*?"
_PEM_LINE = rf"{_GAP}{_BASE64}{{24,}}=*"
_PEM_LABEL = "[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----"
_PEM_BEGIN = rf"-----BEGIN{_PEM_LABEL}(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*"
_PEM_END = rf"(?:{_GAP}{_BASE64}*=*){{2}}{_GAP}-----END{_PEM_LABEL}"
# A log may have cut off either end.
_PRIVATE_KEY = (
    rf"{_PEM_BEGIN}(?:(?:{_PEM_LINE})+(?:{_PEM_END})?|{_PEM_END})"
    rf"|{_BASE64}{{24,}}(?:{_PEM_LINE})*{_PEM_END}"
)

_QUOTE = r"""\\*["']"""
_NAME = r"[\w.-]*"
_GIVEN = rf"(?:{_QUOTE}\]?)?[ \t]*(?:=>|:=|[:=])[ \t]*"
_TOKEN = r"[\w.~+/-]{16,}=*"
_WORD = r"""[^\s"'\\]{4,}"""

_URL_USER = r""":(?:\\*/){2}[^\s/:@"'\\]*:"""
_AUTHORIZATION = rf"(?i:authorization){_GIVEN}(?:{_QUOTE})?(?i:bearer|basic|token|api-?key) "
_CURL_USER = rf" (?:-u|--user)[ =](?:{_QUOTE})?[\w.@-]*:"
_PASSWORD = "(?:(?i:passw(?:or)?d|passphrase|secret(?:_?key)?)|[_;](?:PWD|Pwd)|_PASS)"
_QUOTED_PASSWORD = _PASSWORD + _GIVEN + _QUOTE
_BARE_PASSWORD = f"{_PASSWORD}(?:=|: | = )|--password "
_NAMED_TOKEN = (
    "(?:(?i:(?:api|access|account|private|auth|client|subscription)[_-]?key|token|credentials?"
    f"|authorization|cookie)|_KEY|[?&]key){_GIVEN}(?:{_QUOTE})?|--(?:api-key|token) "
)

_PLACEHOLDER = re.compile(
    r"""[$%{<(\[)\]},;.+].*[})>\]]|\$\w+|%\w+%?|[)\]},;.+].*|(?P<same>.)(?P=same)*|.*\[masked:.*
    |/(?:Users|bin|etc|home|opt|run|tmp|usr|var)/.*|(?:your|my)[_-]\D*|\D*_here
    |true|false|none|null|str|string|required|pass|password|passwd|secret|token""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_SECRET_NAME = re.compile(
    r"public|publishable|gpg|cache|idempotency|primary|foreign|partition|page|next|continuation"
    r"|(?:to|first|all|did|num)_pass|(?:object|s3|file|sort|row)_key",
    re.IGNORECASE,
)
# JSON's escape for a line break leaves its letter before the name.
_VARIABLE = re.compile(r"[nrt]?[A-Z][A-Z0-9_]*(?:=|: )|--[\w-]+=")
_CODE = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*[(\[].*|(?:self|cls|args|settings|os)\..*")


class Rule(NamedTuple):
    """The patterns for one kind of secret: its `value`, and what stands `before` and `after` it.

    `secret_in` is given what stands before a value and the value, and returns its secret start.
    That is empty where the value turns out to be no secret. Every match holds the `sign`, which is
    simple enough to look for in all text.
    """

    sign: str
    before: str
    value: str
    secret_in: Callable[[str, str], str]
    after: str = ""


def _all_of_it(before: str, value: str) -> str:
    return value


def _unless_placeholder(before: str, value: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(value) else value


def _password_of_url(before: str, value: str) -> str:
    # A port or a drive's path may be followed by an @ further on.
    is_address = re.match(r"(?:\d+|port|\$?\{\w+\}|\$\w+)?/|\d+[?#,]", value)
    return "" if is_address else _unless_placeholder(before, value)


def _credentials(before: str, value: str) -> str:
    # Prose speaks of 'Bearer authentication'.
    return "" if re.fullmatch(r"[A-Z]?[a-z.-]+", value) else _unless_placeholder(before, value)


def _named_token(before: str, value: str) -> str:
    # Without a digit, a value that isn't a variable's is more likely a name in source code.
    is_random = re.search(r"\d", value) or (_VARIABLE.match(before) and value.isalpha())
    is_secret = is_random and not _NO_SECRET_NAME.search(before) and not _CODE.fullmatch(value)
    return _unless_placeholder(before, value) if is_secret else ""


def _quoted_password(before: str, value: str) -> str:
    return "" if _NO_SECRET_NAME.search(before) else _unless_placeholder(before, value)


def _bare_password(before: str, value: str) -> str:
    if _CODE.fullmatch(value):
        return ""
    # A variable's value runs to the next space. Elsewhere it must look unlike code or prose.
    if _VARIABLE.fullmatch(before):
        return _quoted_password(before, value.rstrip(",;.)`"))
    value = re.split(r"[&;,)`]", value)[0].rstrip(".:")
    is_setting = before.endswith((";Pwd=", ";PWD="))
    is_unlike_a_name = len(value) >= 6 and re.search(r"\d|\w[!@#$%^*]", value)
    is_numbered_name = re.fullmatch(r"\w*password\d", value)
    is_secret = is_setting or (is_unlike_a_name and not is_numbered_name)
    return _quoted_password(before, value) if is_secret else ""


# Shapes come first, so that a key gets the same mask wherever it stands.
RULES = (
    Rule("PRIVATE KEY", "", _PRIVATE_KEY, _all_of_it),
    Rule(_KEY_SIGN, _WORD_START, _ANY_KEY, _all_of_it),
    Rule(_URL_USER, _URL_USER, r"""[^\s"'\\@]+(?:@[^\s"'\\@/]+)*""", _password_of_url, "@"),
    Rule(_AUTHORIZATION, _AUTHORIZATION, r"[\w.~+/:@-]{6,}=*", _credentials),
    Rule("Bearer", "Bearer(?: |%20)", _TOKEN, _credentials),
    Rule(_CURL_USER, rf"curl(?: [^\n]*?)?{_CURL_USER}", _WORD, _unless_placeholder),
    Rule(_QUOTED_PASSWORD, _NAME + _QUOTED_PASSWORD, _WORD, _quoted_password, _QUOTE),
    Rule(_BARE_PASSWORD, rf"{_NAME}(?:{_BARE_PASSWORD})", _WORD, _bare_password),
    Rule(
        rf"(?:{_NAMED_TOKEN})[\w.~+/-]{{16}}", rf"{_NAME}(?:{_NAMED_TOKEN})", _TOKEN, _named_token
    ),
)
