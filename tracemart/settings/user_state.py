"""The user's cache folder, secret key and own projects, which no downloaded folder can supply."""

import hashlib
import hmac
import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

import filelock
import platformdirs

_KEY_BYTES = 32


def cache_folder() -> Path:
    folder = os.environ.get("TRACEMART_CACHE_DIR") or platformdirs.user_cache_dir("tracemart")
    return Path(folder).absolute()


def signature(text: str) -> bytes:
    """Return an HMAC of the text, which only this user's tracemart can make."""
    return hmac.digest(_user_key(cache_folder()), text.encode(), "sha256")


def mask_key() -> bytes:
    return signature("masks")


def remember_own_project(root: Path) -> None:
    with suppress(OSError):
        _project_mark(root).parent.mkdir(parents=True, exist_ok=True)
        _project_mark(root).touch()


def is_own_project(root: Path) -> bool:
    return os.path.exists(_project_mark(root))  # noqa: PTH110  # it never raises


def _project_mark(root: Path) -> Path:
    return cache_folder() / "projects" / hashlib.sha256(os.fsencode(root.resolve())).hexdigest()


@cache
def _user_key(folder: Path) -> bytes:
    """Read or create the user's key. If it can't be saved, each command has one of its own."""
    file, key = folder / "key", secrets.token_bytes(_KEY_BYTES)
    with suppress(OSError):
        if len(saved := file.read_bytes()) == _KEY_BYTES:
            return saved
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "key.lock"):
            file.touch(mode=0o600)
            if len(saved := file.read_bytes()) == _KEY_BYTES:
                return saved
            file.write_bytes(key)
    return key
