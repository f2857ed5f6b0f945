"""Open the other files of a bundle as its reader asks for them, and report their faults."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from ..discovery.inputs import Input
from ..rows import InputError, Problem
from ..source import Source


class Companions:
    """`open_file` is given a companion's path in the workspace and its file."""

    def __init__(self, lead: Input, open_file: Callable[[str, str], Source]) -> None:
        self._folder = posixpath.dirname(lead.path)
        self._files = dict(lead.companions)
        self._open_file = open_file
        self._opened: dict[str, Source] = {}

    def below(self, prefix: str = "") -> Mapping[str, Callable[[], Source]]:
        names = (name for name in self._files if name.startswith(prefix))
        return {name.removeprefix(prefix): partial(self._open, name) for name in names}

    def problems(self) -> Iterator[Problem]:
        for name, source in self._opened.items():
            yield from (problem.within(name) for problem in source.decoding_problems)

    def _open(self, name: str) -> Source:
        if name not in self._opened:
            path = posixpath.normpath(posixpath.join(self._folder, name))
            try:
                source = self._opened[name] = self._open_file(path, self._files[name])
                source.data  # noqa: B018  # so that a fault in unpacking it is known as its own
            except InputError as error:
                raise InputError(error.problem.within(name).message) from error.__cause__
            if name.endswith(".jsonl"):  # a session's log may have logs of its subagents
                folder = name.rpartition("/")[0]
                source.companions = self.below(folder and f"{folder}/")
        return self._opened[name]
