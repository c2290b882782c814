"""Headings: the lines that bookmarks name, and lines that stand out by their size or weight."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .bidi import in_reading_order, reads_right_to_left
from .inline import LEADER
from .model import Bookmark, Font, Line, TextSpan

_NUMBER = r"(?:\d+|[A-Z]|[IVXL]+)(?:\.\d+)*"
_LABEL = re.compile(rf"(?:(?:Chapter|Appendix|Part|Section) )?{_NUMBER}[.:)]?(?: |$)", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? +[^\W\d]")
_ONLY_A_PAGE = re.compile(r"(?:page|slide) \d+", re.IGNORECASE)
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LARGER = 1.14
_MOST_LINES = 3
_LONGEST = 150
_DEEPEST = 6


class PrintedHeading(NamedTuple):
    level: int
    lines: list[Line]
    line_count: int
    """How many printed lines it stands for: none for a bookmark whose title is not printed on a line of its own."""


class Headings:
    """Finds the headings of one file, page after page."""

    def __init__(self, bookmarks: list[Bookmark], body_size: float) -> None:
        self._body_size = body_size
        self._bookmarks: defaultdict[int, list[Bookmark]] = defaultdict(list)
        for bookmark in bookmarks:
            if not _ONLY_A_PAGE.fullmatch(bookmark.title):
                self._bookmarks[bookmark.page].append(bookmark)
        self._has_bookmarks = bool(self._bookmarks)
        self._bookmark_level = 0
        self._open: list[float] = []
        """The prominence of each heading that is open since the last bookmark."""

    def on_page(self, number: int, lines: list[Line]) -> dict[int, list[PrintedHeading]]:
        """By the index of the line at which they stand. `lines` is in reading order."""
        found: defaultdict[int, list[PrintedHeading]] = defaultdict(list)
        taken: set[int] = set()
        keys = [_key(line.text) for line in lines] if number in self._bookmarks else []
        following = 0
        for bookmark in self._bookmarks.get(number, ()):
            index, heading = _place(bookmark, lines, keys, taken, following)
            found[index].append(heading)
            following = index + heading.line_count
            taken.update(range(index, following))
        if number == 1 and _is_title_page(lines):  # its subtitle, authors and date head nothing
            largest = max(line.size for line in lines)
            taken.update(index for index, line in enumerate(lines) if line.size < largest)
        for index in range(len(lines) + 1):
            if index in found:
                found[index].sort(key=lambda heading: bool(heading.line_count))
                self._bookmark_level, self._open = found[index][-1].level, []
            elif index < len(lines) and index not in taken and (unnamed := self._by_type(lines, index, taken)):
                found[index].append(unnamed)
                taken.update(range(index, index + unnamed.line_count))
        return found

    def _by_type(self, lines: list[Line], start: int, taken: set[int]) -> PrintedHeading | None:
        first = lines[start]
        is_large = first.size >= _LARGER * self._body_size
        if not (is_large or first.is_bold) or first.is_fixed_width or (start and _wraps(lines[start - 1], first)):
            return None
        if start and lines[start - 1].text == "CHAPTER" and first.text.isalpha():
            return None  # Sphinx prints the number in words, on a line between that and the title
        end = start + 1
        while end < len(lines) and end not in taken and _wraps(lines[end - 1], lines[end]):
            end += 1
        text = " ".join(line.text for line in lines[start:end])
        if end - start > _MOST_LINES or len(text) > _LONGEST or not _may_be_title(first, text):
            return None
        numbered = _NUMBERED.match(text)
        if is_large and all(span.size >= _LARGER * self._body_size for span in (first.spans[0], first.spans[-1])):
            prominence = round(first.size * 2) / 2
        elif self._has_bookmarks or first.size < 0.95 * self._body_size:
            return None
        elif numbered:
            prominence = self._body_size - numbered[1].count(".") / 10
        elif text[0].isupper() and text[-1] not in ".:" and _opens_text(lines, start, end):
            prominence = 0
        else:
            return None
        self._open = [*(outer for outer in self._open if outer > prominence), prominence]
        return PrintedHeading(min(self._bookmark_level + len(self._open), _DEEPEST), lines[start:end], end - start)


def _is_title_page(lines: list[Line]) -> bool:
    """A few lines, and no paragraph."""
    return 0 < len(lines) <= 15 and sum(len(line.text) > 60 for line in lines) < 3


def _wraps(line: Line, following: Line) -> bool:
    is_alike = abs(line.size - following.size) < 0.3 and line.is_bold == following.is_bold
    is_close = 0 < following.baseline - line.baseline < 1.45 * line.size
    return is_alike and is_close and not _NUMBERED.match(following.text)


def _opens_text(lines: list[Line], start: int, end: int) -> bool:
    """Whether the lines have space above them, and text below that is not indented as a term's explanation is."""
    first = lines[start]
    is_apart = not start or not 0 < first.baseline - lines[start - 1].baseline < 1.6 * first.size
    return is_apart and end < len(lines) and not lines[end].is_bold and lines[end].left < first.left + 2 * first.size


def _may_be_title(line: Line, text: str) -> bool:
    """An entry in a table of contents is none, nor is a row of cells or a function's signature."""
    gaps = [line.spans[index].left - line.spans[index - 1].right for index in range(1, len(line.spans))]
    is_one_piece = all(gap < (1.2 if index else 3) * line.size for index, gap in enumerate(gaps))
    has_words = sum(map(str.isalpha, text)) >= 2 and text[-1] not in ",;"
    return has_words and is_one_piece and not LEADER.search(text)


def _key(text: str) -> str:
    if reads_right_to_left([text]):
        text = "".join(sorted(in_reading_order(text, True)))  # the same for a title as seen and as read
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def _place(
    bookmark: Bookmark, lines: list[Line], keys: list[str], taken: set[int], after: int
) -> tuple[int, PrintedHeading]:
    """Where the bookmark's title is printed; failing that, where the bookmark points."""
    level = min(bookmark.level, _DEEPEST)

    def distance(index: int) -> float:
        if bookmark.y is None:
            return index - 100 * lines[index].size - (50 if lines[index].is_bold else 0)
        below = lines[index].baseline - bookmark.y
        return below if below > -lines[index].size else 100 - below

    printed = [span for span in _printed(bookmark.title, lines, keys) if taken.isdisjoint(range(*span))]
    if printed:
        start, end = min(printed, key=lambda span: distance(span[0]) - 20 * lines[span[0]].size)
        if start and start - 1 not in taken and _is_label(lines[start - 1], lines[start]):
            start -= 1
        return start, PrintedHeading(level, lines[start:end], end - start)

    def may_be_run_in(index: int) -> bool:
        """Any line may begin with the title's words by chance."""
        is_near = bookmark.y is not None and distance(index) < 5 * lines[index].size
        return keys[index].startswith(title) and (is_near or lines[index].spans[0].font.bold)

    title = _key(bookmark.title)
    free = [index for index in range(after, len(lines)) if index not in taken]
    opening = list(filter(may_be_run_in, free))
    index = min(opening or free, key=distance, default=after) if opening or bookmark.y is not None else after
    text = in_reading_order(bookmark.title, reads_right_to_left([bookmark.title]))  # as if it were printed
    return index, PrintedHeading(level, [Line([TextSpan(text, 0, 0, 0, 1, Font())], 0, 1)], 0)


def _printed(title: str, lines: list[Line], keys: list[str]) -> Iterator[tuple[int, int]]:
    """The runs of lines that say the title, with or without a number in front."""
    wanted = {_key(title), _key(_without_label(title))} - {""}
    for start, line in enumerate(lines):
        for key in {keys[start], _key(_without_label(line.text))} - {""}:
            end = start + 1
            while key not in wanted and end < len(lines) and any(whole.startswith(key) for whole in wanted):
                key, end = key + keys[end], end + 1
            if key in wanted:
                yield start, end


def _without_label(text: str) -> str:
    return text[label.end() :] if (label := _LABEL.match(text)) else text


def _is_label(line: Line, title: Line) -> bool:
    """A chapter's number on a line of its own, above the title."""
    return bool(_LABEL.fullmatch(line.text)) and line.size > 0.55 * title.size and line.is_bold == title.is_bold
