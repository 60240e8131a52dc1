"""The table from an instruction's name to its meaning. scalar.py, vector.py and memory.py each have a part."""

import re
from collections.abc import Callable

from errors import Unsupported

# Takes the wave, the instruction, and the groups that its pattern found in the name.
Handler = Callable[..., None]


class Semantics:
    def __init__(self) -> None:
        self.rows: list[tuple[re.Pattern[str], Handler]] = []

    def of(self, pattern: str) -> Callable[[Handler], Handler]:
        """Decorates the handler of the names that match, unless an earlier one has them."""

        def add(handler: Handler) -> Handler:
            self.rows.append((re.compile(pattern), handler))
            return handler

        return add

    def find(self, name: str) -> tuple[Handler, tuple[str, ...]]:
        for pattern, handler in self.rows:
            if match := pattern.fullmatch(name):
                return handler, match.groups("")
        raise Unsupported(name)
