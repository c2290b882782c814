"""Lay blocks of markdown out under their list markers and quote signs, and remember where each began."""

from collections.abc import Iterable

_MAX_INDENTATION = 20_000_000

_Saved = tuple[str, str, str, int]


class Writer:
    """The markdown written so far, with the list items and quotes that are still open."""

    def __init__(self) -> None:
        self.size = 0
        self.starts: dict[str, int] = {}
        """The offset of the block on which each fragment name lands."""
        self.tight = False
        """Whether the next block follows with no blank line."""
        self._pieces: list[str] = []
        self._margin = ""  # before each later line
        self._opening = ""  # before the next line: the margin, with the markers not yet written
        self._settled = ""  # the margin of the containers that already hold a line
        self._indentation = 0

    @property
    def is_nested(self) -> bool:
        return bool(self._margin)

    def write(self, block: str, ids: Iterable[str]) -> None:
        if self.size:
            gap = "\n" if self.tight else f"\n{self._settled.rstrip()}\n"
            self._pieces.append(gap)
            self.size += len(gap)
        for name in ids:
            self.starts.setdefault(name, self.size)
        if self._opening:
            block = self._opening + (self._indented(block) if "\n" in block else block)
            self._opening = self._settled = self._margin
        self._pieces.append(block)
        self.size += len(block)
        self.tight = False

    def _indented(self, block: str) -> str:
        margin = self._margin
        self._indentation += block.count("\n") * len(margin)
        if self._indentation > _MAX_INDENTATION:
            return block
        block = block.replace("\n", "\n" + margin)
        blank, trimmed = f"\n{margin}\n", f"\n{margin.rstrip()}\n"
        return block.replace(blank, trimmed).replace(blank, trimmed)

    def enter(self, marker: str, margin: str) -> _Saved:
        """Open a list item or a quote. Its marker is written only if something is written inside."""
        saved = (self._margin, self._opening, self._settled, self.size)
        self._opening += marker
        self._margin += margin
        return saved

    def leave(self, saved: _Saved) -> None:
        self._margin, self._opening, self._settled, size = saved
        if self.size != size:
            self._opening = self._settled = self._margin

    def markdown(self) -> str:
        return "".join(self._pieces)
