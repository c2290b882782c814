"""A bounded buffer for HTML made from data, whose references can repeat without end."""

from collections.abc import Iterator
from contextlib import contextmanager

MAX_DATA = 5_000_000
"""Characters of embedded data that are read."""
MAX_HTML = 2_000_000
CUT = "<!--cut-->"
"""Ends HTML whose data went on. It stays in any larger piece that the HTML becomes part of."""

_MAX_STEPS = 300_000
_MAX_DEPTH = 150


class Output:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._steps = self._characters = 0

    def allows(self, depth: int) -> bool:
        """Count one step of the walk, and say whether it may go on."""
        self._steps += 1
        return depth < _MAX_DEPTH and not self._is_full()

    def _is_full(self) -> bool:
        return self._steps >= _MAX_STEPS or self._characters >= MAX_HTML

    def add(self, html: str) -> None:
        self._characters += len(html)
        self._pieces.append(html)

    @contextmanager
    def discarded(self) -> Iterator[None]:
        length = len(self._pieces)
        yield
        del self._pieces[length:]

    def html(self) -> str:
        return "".join(self._pieces) + (CUT if self._is_full() else "")
