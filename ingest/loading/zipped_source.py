"""Present the one data file of a zip archive to readers as a `Source`."""

from dataclasses import dataclass

from ..decode.archives import ZIP, only_member
from ..rows import Problem
from ..source import RECORD_SUFFIXES, Source, suffix_of

_DATA_SUFFIXES = RECORD_SUFFIXES | {".eval"}


@dataclass
class ZippedSource(Source):
    """A zip's data file. It has the zip's path, and the extension of `member`, its own name."""

    member: str = ""

    @property
    def suffix(self) -> str:
        return suffix_of(self.member)

    @property
    def is_named_metadata(self) -> bool:
        name = self.member.rpartition("/")[2]
        return super().is_named_metadata or name.casefold().startswith("metadata")

    @property
    def path_without_suffix(self) -> str:
        stem = self.path[: self.path.lower().rindex(ZIP)]
        return stem[: -len(self.suffix)] if stem.lower().endswith(self.suffix) else stem


def unzipped(source: Source) -> Source | Problem:
    """Return a zip's data file or its problem, and any other file as it is."""
    if source.suffix != ZIP:
        return source
    # The member of `a.csv.zip` may have no extension of its own.
    stated = suffix_of(source.path_without_suffix)
    member = only_member(source.data, lambda name: (suffix_of(name) or stated) in _DATA_SUFFIXES)
    if isinstance(member, Problem):
        return member
    name = member.name if suffix_of(member.name) else member.name + stated
    return ZippedSource(source.path, member.data, source.options, source.is_declared, member=name)
