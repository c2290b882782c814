"""Definitions as Texinfo prints them: a signature that may wrap, with `[Function]` at the end of its first line."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .model import Line, TextSpan
from .spans import is_spaced

_CATEGORY = re.compile(r"\[[^\W\d][^\[\]]{2,60}\]")
_WRAP_INDENT = 3.5  # ems; the description is indented less
_WIDEST_SPACE = 1.5
_GAP_BEFORE_CATEGORY = 0.75


class PrintedDefinition(NamedTuple):
    start: int
    end: int
    """It stands on lines[start:end]."""
    signature: str
    category: str


def find_definitions(lines: list[Line], right: float) -> Iterator[PrintedDefinition]:
    """`right` is where full lines end."""
    end = 0
    for start, line in enumerate(lines):
        if start < end or line.right < right - line.size or not (parts := _split_category(line)):
            continue
        end = start + 1
        while end < len(lines) and _wraps(line, lines[end - 1], lines[end]):
            end += 1
        rows = [parts[0], *(wrapped.spans for wrapped in lines[start + 1 : end])]
        yield PrintedDefinition(start, end, " ".join(map(_text, rows)), _text(parts[1]))


def _split_category(line: Line) -> tuple[list[TextSpan], list[TextSpan]] | None:
    """The spans of the signature and of the category. A listing has one font, and a table's row has wide gaps."""
    spans = line.spans
    if not (spans[0].font.fixed_width and spans[-1].text.endswith("]")):
        return None
    at = max((index for index, span in enumerate(spans) if span.text.startswith("[")), default=0)
    if not at or spans[at].font.fixed_width or not _CATEGORY.fullmatch(_text(spans[at:])):
        return None
    *spaces, gap = [(after.left - before.right) / line.size for before, after in pairwise(spans[: at + 1])]
    return (spans[:at], spans[at:]) if gap > _GAP_BEFORE_CATEGORY and max(spaces, default=0) < _WIDEST_SPACE else None


def _wraps(first: Line, above: Line, line: Line) -> bool:
    return line.left - first.left > _WRAP_INDENT * first.size and line.baseline - above.baseline < 1.3 * first.size


def _text(spans: list[TextSpan]) -> str:
    return spans[0].text + "".join(f" {b.text}" if is_spaced(a, b) else b.text for a, b in pairwise(spans))
