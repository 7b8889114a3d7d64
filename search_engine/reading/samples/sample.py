from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from search_engine.query import Query
from search_engine.reading.uploads import Upload


class Sample(NamedTuple):
    label: str | int
    query: Query = Query()
    files: Sequence[Upload] = ()
    error: str = ""  # why it cannot be searched

    def query_with(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options of the whole batch win, but its solvent and nucleus only fill in for a sample that names none."""
        own: dict[str, Any] = msgspec.to_builtins(self.query)
        return {**own, **options} | {name: own[name] for name in ("solvent", "nucleus") if name in own}
