"""Pages to markdown: each region's lines are headings, definitions, tables, listings, list items or paragraphs."""

from collections import Counter
from itertools import pairwise

from webpith.content.markdown.blocks import fenced
from webpith.content.markdown.escape import code_span
from webpith.content.markdown.escape import paragraph as escaped

from .columns import regions
from .definitions import find_definitions
from .grids import Grid, find_grids
from .headings import Headings, PrintedHeading
from .hyphens import Vocabulary
from .inline import LIST_MARK, markdown
from .listings import listing_length, listing_text
from .model import Bookmark, Line, PrintedPage, TextSpan, lines_of
from .paragraphs import continues_in_next_column, ends_paragraph, right_edge, without_mark
from .tables import PrintedTable, Row, aligned_table, ruled_table

_USUAL_LEADING = 1.2


class PageWriter:
    """Writes the pages of one file in order, and remembers what runs on from one to the next."""

    def __init__(
        self, pages: list[PrintedPage], bookmarks: list[Bookmark], vocabulary: Vocabulary, body_size: float
    ) -> None:
        self._headings = Headings(bookmarks, body_size)
        self._vocabulary = vocabulary
        self._leading = _leading(pages, body_size)
        even, odd = _margin(pages[1::2]), _margin(pages[::2])
        self._margins = even or odd, odd or even
        self._blocks: list[str] = []
        # Of these four, only the one for the kind of the last block is set.
        self._paragraph: list[Line] = []
        self._list_marks: list[float] = []
        self._table_header: list[str] = []
        self._listing_indent: float | None = None

    def write(self, page: PrintedPage) -> str:
        self._blocks, self._paragraph = [], []
        grids = find_grids(page)
        parts = regions(page.spans, grids)
        lines = [line for part in parts for line in part]
        headings = self._headings.on_page(page.number, lines)
        start = end = 0
        for part in parts:
            right = right_edge(part, page if len(parts) == 1 else None)
            end += len(part)
            for index in sorted(index for index in headings if index < end):
                self._write_lines(lines[start:index], page, grids, right)
                start = index + self._write_headings(headings.pop(index))
            self._write_lines(lines[start:end], page, grids, right)
            start = max(start, end)
        self._write_headings(headings.get(end, []))
        self._blocks += [markdown(lines_of(spans), self._vocabulary) for spans in page.sideways if spans]
        self._blocks += [f"> Comment: {escaped(comment, [], ' ')}" for comment in page.comments]
        return "\n\n".join(filter(None, self._blocks))

    def _add(self, block: str) -> None:
        self._blocks.append(block)
        self._paragraph, self._list_marks, self._table_header, self._listing_indent = [], [], [], None

    def _write_headings(self, headings: list[PrintedHeading]) -> int:
        """Returns how many printed lines they stand for."""
        for heading in headings:
            self._add(f"{'#' * heading.level} {markdown(heading.lines, self._vocabulary, plain=True)}")
        return sum(heading.line_count for heading in headings)

    def _write_lines(self, lines: list[Line], page: PrintedPage, grids: list[Grid], right: float) -> None:
        start = 0
        for definition in find_definitions(lines, right):
            self._write_blocks(lines[start : definition.start], page, grids, right)
            self._add(f"{code_span(definition.signature)} {escaped(definition.category, [], ' ')}")
            start = definition.end
        self._write_blocks(lines[start:], page, grids, right)

    def _write_blocks(self, lines: list[Line], page: PrintedPage, grids: list[Grid], right: float) -> None:
        waiting: list[Line] = []
        index = 0
        while index < len(lines):
            table = ruled_table(lines, index, grids, page.horizontal)
            count = 0 if table else listing_length(lines, index, self._leading)
            table = table or (None if count else aligned_table(lines, index, page.horizontal))
            if waiting and (table or count or ends_paragraph(waiting, lines[index], right, self._leading)):
                self._write_paragraph(waiting, right)
                waiting = []
            if table:
                self._write_table(table)
                index += table.line_count
            elif count:
                self._write_listing(lines[index : index + count], page)
                index += count
            else:
                waiting.append(lines[index])
                index += 1
        if waiting:
            self._write_paragraph(waiting, right)

    def _write_paragraph(self, lines: list[Line], right: float) -> None:
        if self._paragraph and continues_in_next_column(self._paragraph[-1], lines[0]):
            self._blocks.pop()
            self._add(markdown(self._paragraph + lines, self._vocabulary))
            return
        mark = LIST_MARK.match(lines[0].text)
        if not (mark and (mark["bullet"] or mark["number"])):
            self._add(markdown(lines, self._vocabulary, right=right))
            self._paragraph = lines
            return
        outer = [left for left in self._list_marks if left < lines[0].left - 3]
        text = markdown([without_mark(lines[0], mark.end()), *lines[1:]], self._vocabulary)
        item = f"{'    ' * len(outer)}{mark['number'] or ('*' if mark['bullet'] == '*' else '-')} {text}"
        self._add(f"{self._blocks.pop()}\n{item}" if self._list_marks and self._blocks else item)
        self._list_marks = [*outer, lines[0].left]

    def _write_listing(self, lines: list[Line], page: PrintedPage) -> None:
        page_margin = self._margins[page.number % 2]
        margin = min(line.left for line in lines)
        if self._listing_indent is not None and not self._blocks:  # it runs on from the page before
            earlier = page_margin + self._listing_indent
            margin = earlier if 0 < margin - earlier < 15 * lines[0].size else margin
        code = listing_text(lines, margin)
        self._add(fenced(code))
        self._listing_indent = margin - page_margin

    def _write_table(self, table: PrintedTable) -> None:
        """Markdown wants a header. A table without one gets that of its part on the page before, or an empty one."""
        runs_on = not self._blocks and len(self._table_header) == len(table.rows[0])
        if table.explains_terms and not runs_on:
            for row in table.rows:
                self._add(" ".join(markdown(lines_of(spans), self._vocabulary) for spans in row if spans))
            return
        rows = [self._cells(row, plain=table.has_header and not index) for index, row in enumerate(table.rows)]
        if table.has_header or (runs_on and rows[0] == self._table_header):
            header = rows.pop(0)
        else:
            header = self._table_header if runs_on else [""] * len(rows[0])
        self._add("\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)))
        self._table_header = header

    def _cells(self, row: Row, plain: bool) -> list[str]:
        return [self._cell(spans, plain) for spans in row]

    def _cell(self, spans: list[TextSpan], plain: bool) -> str:
        return markdown(lines_of(spans), self._vocabulary, plain=plain).replace("|", "\\|") if spans else ""


def _leading(pages: list[PrintedPage], body_size: float) -> float:
    """The usual distance between the lines of a paragraph, in ems."""
    distances = Counter(
        round((below.baseline - above.baseline) / body_size, 2)
        for page in pages
        for above, below in pairwise(page.spans)
        if above.size == body_size
        and len(above.text) > 30
        and 0.9 < (below.baseline - above.baseline) / body_size < 2.5
    )
    return distances.most_common(1)[0][0] if distances else _USUAL_LEADING


def _margin(pages: list[PrintedPage]) -> float:
    """Where most long lines begin."""
    lefts = Counter(round(span.left, 1) for page in pages for span in page.spans if len(span.text) > 50)
    return lefts.most_common(1)[0][0] if lefts else 0
