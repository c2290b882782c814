"""A tree as markdown. This adds tables to what `blocks.py` and `inline.py` write."""

from turbohtml import Element

from webpith.content.html.icons import icon_in
from webpith.content.html.links import Addresses
from webpith.content.html.tree import HEADINGS, children, line, parent
from webpith.content.markdown import escape
from webpith.content.markdown.escape import BOLD
from webpith.document import Anchor

from . import grid
from .blocks import BlockMarkdown

_BLOCK_IN_CELL = f"table, p, div, pre, ul, ol, dl, blockquote, {HEADINGS}"
_SHORT_CELL = 40
_MAX_REPEATED = 2_000_000


def render_markdown(body: Element, addresses: Addresses) -> tuple[str, list[Anchor]]:
    renderer = _Markdown(addresses)
    renderer.walk(body)
    renderer.flush()
    return renderer.out.markdown(), renderer.anchors()


class _Markdown(BlockMarkdown):
    def __init__(self, addresses: Addresses) -> None:
        super().__init__(addresses, {"table": self._table})
        self._repeated = 0

    def _table(self, table: Element) -> None:
        rows = grid.rows_of(table)
        if self.in_one_line:
            return self._rows_in_one_line(rows)
        if grid.is_layout(table, rows):
            return self._layout(table, rows)
        for caption in children(table):
            if caption.tag == "caption":
                self.walk_nodes(iter([caption]))
        slots, headers = grid.grid_of(rows), grid.header_rows(rows)
        if any("\n" in pre.text.strip() for pre in table.select("pre")) or grid.holds_documents(table, rows):
            return self._records(slots, headers)
        return self._pipe_table(slots, headers)

    def _rows_in_one_line(self, rows: list[list[Element]]) -> None:
        for cells in rows:
            for cell in cells:
                self.walk(cell)
                self.parts.append(" ")
            self.flush()

    def _layout(self, table: Element, rows: list[list[Element]]) -> None:
        """Cells that hold a few words each, side by side, read as one line."""
        if not rows or table.select_one(":scope > caption") is not None:
            return self._as_plain_block(table)
        for cells in rows:
            self._note_row(list(cells))
            if any(len(cell.text) > 400 or cell.select_one(_BLOCK_IN_CELL) is not None for cell in cells):
                self.walk_nodes(iter(cells))
            else:
                self.ids += (cell.attr("id") or "" for cell in cells)
                self._rows_in_one_line([cells])
        return None

    def _records(self, slots: grid.Grid, headers: int) -> None:
        """A cell cannot hold lines of code or another table: write each row out, each value under its column's name."""
        names = [line(cell)[:100] if cell is not None else "" for cell in slots[headers - 1]] if headers else []
        done: set[Element | None] = {None}
        for row in slots[headers:]:
            self._note_row(row)
            for column, cell in enumerate(row):
                if cell is None or (
                    cell in done and ((column and row[column - 1] is cell) or len(cell.text) > _SHORT_CELL)
                ):
                    continue
                done.add(cell)
                if column < len(names) and names[column] and cell.text.strip():
                    self.parts.append(f"{BOLD}{names[column]}:{BOLD} ")
                self.ids.append(cell.attr("id") or "")
                only = children(cell)
                is_one_paragraph = len(only) == 1 and only[0].tag == "p" and line(only[0]) == line(cell)
                self._as_plain_block(only[0] if is_one_paragraph else cell)

    def _note_row(self, row: list[Element | None]) -> None:
        if row and row[-1] is not None and (holder := parent(row[-1])) is not None and (name := holder.attr("id")):
            self.ids.append(name)

    def _pipe_table(self, slots: grid.Grid, headers: int) -> None:
        texts: dict[Element | None, str] = {None: ""}
        rows: list[tuple[list[str], list[str]]] = []
        for number, row in enumerate(slots):
            self._note_row(row)
            cells = []
            for column, cell in enumerate(row):
                if cell is not None and cell not in texts:
                    self.ids.append(cell.attr("id") or "")
                    bold = BOLD if number < max(headers, 1) and headers else ""
                    texts[cell] = self._one_line(cell, "<br>", bold).replace("|", "\\|") or self._icon_in(cell)
                    cells.append(texts[cell])
                else:
                    across = column > 0 and row[column - 1] is cell
                    cells.append(self._repeat(texts[cell], across, row[0] is row[-1]))
            if any(cells) or number < headers:
                rows.append((cells, self.ids.copy()))
                self.ids.clear()
        if rows:
            self._write_rows(rows, headers or (0 if grid.starts_with_data(slots) else 1))

    def _icon_in(self, cell: Element) -> str:
        words = icon_in(cell)
        return escape.paragraph(words, [], " ").replace("|", "\\|") if words else ""

    def _repeat(self, text: str, across: bool, fills_row: bool) -> str:
        """A merged cell's value is repeated, so that each row and column can be read alone."""
        self._repeated += len(text)
        is_wasteful = across and (fills_row or len(text) > _SHORT_CELL)
        return "" if is_wasteful or self._repeated > _MAX_REPEATED else text

    def _write_rows(self, rows: list[tuple[list[str], list[str]]], headers: int) -> None:
        # A title across the whole table is not part of every column's name.
        while headers > 1 and not any(rows[0][0][1:]):
            (title, *_), self.ids = rows.pop(0)
            headers -= 1
            if title:
                self._write(f"**{title}**")
        used = sorted({column for cells, _ in rows for column, text in enumerate(cells) if text})
        names = [
            " ".join(dict.fromkeys(cells[column] for cells, _ in rows[:headers] if column < len(cells))).strip()
            for column in used
        ]
        self.ids += (name for _, ids in rows[:headers] for name in ids)
        if not used:
            return
        self.out.tight = False
        self._write(f"| {' | '.join(names)} |\n|{'---|' * len(used)}")
        position = {column: index for index, column in enumerate(used)}
        for cells, ids in rows[headers:]:
            values = [text for column, text in enumerate(cells) if column in position]
            values += [""] * min(len(used) - len(values), 30)
            self.out.tight = True
            self.out.write(f"| {' | '.join(values)} |", ids)
