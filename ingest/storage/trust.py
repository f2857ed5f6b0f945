"""Trusted folders, and where an untrusted one may point. People build downloads, links and all."""

import os
import stat
from pathlib import Path

TRUSTED_VARIABLE = "TRACEMART_TRUSTED"

_SYSTEM_FOLDERS = ("/etc", "/proc", "/sys", "/dev", "/private/etc")


def is_trusted(folder: Path) -> bool:
    """Return whether the environment trusts a folder. Its own files can't vouch for themselves."""
    names = filter(None, os.environ.get(TRUSTED_VARIABLE, "").split(os.pathsep))
    return any(folder.resolve().is_relative_to(Path(name).expanduser().resolve()) for name in names)


def how_to_trust(folder: Path) -> str:
    return f"If you trust this folder, set {TRUSTED_VARIABLE}={folder}"


def why_off_limits(place: Path, workspace: Path, *, is_read: bool = True) -> str | None:
    """Return why an untrusted workspace may not lead to this place, or None if it may.

    Runs and truths are often kept beside a workspace, so ordinary places outside it are allowed.
    """
    place = Path(os.path.realpath(place))
    if place.is_relative_to(workspace) or is_trusted(workspace):
        return None
    shared = {workspace, *workspace.parents}
    own_names = [folder.name for folder in (place, *place.parents) if folder not in shared]
    if not own_names or Path("~").expanduser().is_relative_to(place):
        kind = "a folder above this one, or a home folder"
    elif any(name.startswith(".") for name in own_names):
        kind = "a hidden place"
    elif any(place.is_relative_to(folder) for folder in _SYSTEM_FOLDERS):
        kind = "a part of the system"
    elif is_read and _is_private(place):
        kind = "kept from other users"
    else:
        return None
    return f"leads to {place}, which is {kind}. {how_to_trust(workspace)}"


def _is_private(place: Path) -> bool:
    try:
        return not place.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)
    except OSError:  # whoever reads it reports that
        return False
