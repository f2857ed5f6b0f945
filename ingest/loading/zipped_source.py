"""The one data file of a zip, as readers see it."""

from dataclasses import dataclass

from ..decode.archives import ZIP, only_member
from ..rows import Problem
from ..source import RECORD_SUFFIXES, Source, suffix_of

_DATA_SUFFIXES = RECORD_SUFFIXES | {".eval"}


@dataclass
class ZippedSource(Source):
    """It goes by the zip's path, and takes its extension from `member`, its name in the zip."""

    member: str = ""

    @property
    def suffix(self) -> str:
        return suffix_of(self.member)

    @property
    def path_without_suffix(self) -> str:
        stem = self.path[: self.path.lower().rindex(ZIP)]
        return stem[: -len(self.suffix)] if stem.lower().endswith(self.suffix) else stem


def unzipped(source: Source) -> Source | Problem:
    """Any file but a zip is returned as it is."""
    if source.suffix != ZIP:
        return source
    # The member of `a.csv.zip` may have no extension of its own.
    stated = suffix_of(source.path_without_suffix)
    member = only_member(source.data, lambda name: (suffix_of(name) or stated) in _DATA_SUFFIXES)
    if isinstance(member, Problem):
        return member
    name = member.name if suffix_of(member.name) else member.name + stated
    return ZippedSource(source.path, member.data, source.options, source.is_declared, member=name)
