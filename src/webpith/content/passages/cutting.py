"""Cutting a page into passages, each of which reads on its own."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec import Struct

from webpith.content.markdown.blocks import Block, break_before, mend, scan
from webpith.document import Anchor, Document

from .sections import Section, find_sections, stretches

PASSAGE_CHARS, EXCERPT_CHARS = 700, 350
GAP = "[…]"
# A line that only names what the next block describes: an option, a setting, a term. A PDF's options come fenced.
TERM = re.compile(r"(?:\*\*[^\n]{1,160}\*\*|`[^\n]{1,160}`\)?|```\n--?\w[^\n]{0,160}\n```)\r?")
# A short line that is no sentence or list item, such as an option's name with its type and default.
_LABEL = re.compile(r"[^\W\d][^\n.!?。]{0,100}[\w)]")
_CUT_IN_CODE = re.compile(rf"(?m)^[ \t>]*{re.escape(GAP)}\n[ \t>]*([`~]{{3,}})\n\n[ \t>]*\1.*\n")
# Where text may be cut, best first: before a list item or a docstring's field; after a sentence or a statement.
_BREAKS = (
    re.compile(r"\n(?=[ \t>]*+(?:[-*+] |\d{1,9}[.)] |:\w[^:\n]*+:\s|@\w|(?<=>)\n))"),
    re.compile(r"""(?<!e\.g)(?<!i\.e)(?<![\s\d.])[.?!][)"'’”*_]*+(?: *+\r?\n| ++(?![a-z\d]))|[;{}]\r?\n|[。！？]"""),
)
_Piece = tuple[int, int, Block]


class Passage(Struct, gc=False):
    """`text` is markdown[start:end], and never runs from one section, or page of a PDF, into another."""

    start: int
    end: int
    text: str
    headings: tuple[str, ...] = ()
    anchor: str = ""
    before: str = ""
    """For a later part of a table or code block: the table's header, or the opening fence."""
    after: str = ""
    """A mark and the closing fence, if the code goes on."""
    heading_end: int = 0
    """How much of `text` is its section's heading."""

    @property
    def is_bare_heading(self) -> bool:
        """A heading that a subheading follows at once. The passages below carry its words in their path."""
        return self.heading_end == len(self.text)

    @property
    def readable(self) -> str:
        return self.before + self.text + self.after


def split(document: Document, size: int = PASSAGE_CHARS) -> list[Passage]:
    """Passages of about `size` characters, in page order. Together they hold all of the page's text."""
    blocks = scan(document)
    return cut_passages(document, blocks, find_sections(document, blocks), size)


def cut_passages(document: Document, blocks: list[Block], sections: list[Section], size: int) -> list[Passage]:
    text = document.markdown
    pages = [anchor for anchor in document.anchors if anchor.is_page]
    markers = {page.start for page in pages}
    blocks = [block for block in blocks if block.start not in markers]
    passages = []
    index = 0
    for start, end, section, page in _by_page(stretches(sections, len(text)), pages):
        pieces: list[_Piece] = []
        while index < len(blocks) and (block := blocks[index]).start < end:
            first, last = max(block.start, start), min(block.end, end)
            if last - first > size + size // 2:
                pieces += _pieces(text, block, first, last, size)
            elif last - first == block.end - block.start or text[first:last].strip():
                pieces.append((first, last, block))
            if block.end > end:
                break
            index += 1
        headings, anchor, body = (section.path, section.anchor, section.body) if section else ((), "", 0)
        for (first, _, opening), (_, last, closing) in _pack(text, pieces, body, size):
            passage = Passage(first, last, text[first:last], headings, page or anchor)
            if opening.level and first == opening.start and body == opening.end:
                passage.heading_end = min(body, last) - first
            if opening.opener:
                passage.before = mend(opening, first, last, text)[0]
            if closing.closer and (fence := mend(closing, first, last, text)[1]):
                goes_on = last < min(closing.body_end, closing.end)  # unmarked, it would pass for whole code
                passage.after = f"{fence.rstrip('`~')}{GAP}\n{closing.closer}" if goes_on else fence
            passages.append(passage)
    return passages


def join_neighbours(texts: Iterable[str]) -> str:
    """The text of passages that follow each other. Code that was cut between two is one block again."""
    return _CUT_IN_CODE.sub("", "\n\n".join(texts))


def join_with_gaps(texts: Iterable[str]) -> str:
    """Texts that stand apart in their page, with one mark between two."""
    *earlier, last = texts
    return "\n\n".join([*map(end_with_gap, earlier), last])


def end_with_gap(text: str) -> str:
    """Mark that more follows, unless the text already ends in that mark."""
    mark = f"\n\n{GAP}"
    return text if text.endswith(mark) else text + mark


def _by_page(
    spans: list[tuple[int, int, Section | None]], pages: list[Anchor]
) -> Iterator[tuple[int, int, Section | None, str]]:
    """The spans, cut where a PDF's pages end, each with its page's anchor."""
    starts = [page.start for page in pages]
    for start, end, section in spans:
        first = bisect_right(starts, start)
        edges = [start, *starts[first : bisect_left(starts, end)], end]
        for index, (begin, stop) in enumerate(pairwise(edges), first - 1):
            yield begin, stop, section, pages[index].id if index >= 0 else ""


def _pieces(text: str, block: Block, start: int, end: int, size: int) -> Iterator[_Piece]:
    """An oversized block in parts."""
    last = min(end, block.body_end) if block.body_end else end
    while last - (first := max(start, block.body)) > size + size // 2:
        # Half a row, a line of code or a sentence can mislead, so a long one may run over.
        stop, furthest = break_before(text, first, first + size), min(first + 2 * size, last - 1)
        if not block.opener:
            between_sentences = _break_in_text(text, first + size // 3, first + size, furthest)
            if not between_sentences and furthest == last - 1:
                break
            stop = between_sentences or stop
        elif (blank_line := text.rfind("\n\n", first + size // 3, stop)) > 0:
            stop = blank_line + 2
        elif text[stop - 1] != "\n":
            stop = text.find("\n", stop, furthest) + 1 or stop
        yield start, stop, block
        start = stop
    yield start, end, block


def _break_in_text(text: str, earliest: int, wanted: int, furthest: int) -> int | None:
    """The last good place up to `wanted`, else the first one after it."""
    places = [[found.end() for found in pattern.finditer(text, earliest, furthest)] for pattern in _BREAKS]
    for kind in places:
        if in_time := [place for place in kind if place <= wanted]:
            return in_time[-1]
    return min((place for kind in places for place in kind if place < furthest), default=None)


def _pack(text: str, pieces: list[_Piece], body: int, size: int) -> list[list[_Piece]]:
    """The first and last piece of each passage."""
    # A heading or signature stays with its text, and a lead-in with the code, table or list that it announces.
    groups: list[list[_Piece]] = []
    for piece in pieces:
        if groups:
            group = groups[-1]
            end = group[1][1]
            if end <= body or (end - group[0][0] <= 2 * size and _leads_in(text, group[1], piece)):
                group[1] = piece
                continue
        groups.append([piece, piece])
    packed = groups[:1]
    for group in groups[1:]:
        start = packed[-1][0][0]
        new_topic = group[0][0] - start > size // 2 and TERM.fullmatch(text, *group[0][:2])
        if group[1][1] - start <= size and not new_topic:
            packed[-1][1] = group[1]
        else:
            packed.append(group)
    return packed


def _leads_in(text: str, piece: _Piece, following: _Piece) -> bool:
    start, end, block = piece
    if block is following[2] or block.kind in ("heading", "table"):
        return False
    if TERM.fullmatch(text, start, end):
        return True
    runs_on = text[end - 1] == ":" or (text[end - 1].isalpha() and text.startswith(("- ", "* "), following[0]))
    is_directive = text.startswith(".. ", start)  # of reStructuredText
    announces = bool(following[2].opener) and not TERM.fullmatch(text, *following[:2])
    is_label = following[1] - following[0] > end - start and bool(_LABEL.fullmatch(text, start, end))
    return block.kind == "text" and (runs_on or is_directive or announces or is_label)
