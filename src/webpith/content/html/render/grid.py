"""Tell data tables from layout, and place their cells on a grid."""

from itertools import islice

from turbohtml import Element

from webpith.content.html.tree import children, parent

_LONG_CELL = 700
_MAX_SPAN = 200

Grid = list[list[Element | None]]
"""Rows of slots. A cell that spans several slots stands in each of them."""


def rows_of(table: Element) -> list[list[Element]]:
    """The table's own rows, as lists of cells."""
    rows: list[Element] = []
    for part in sorted(children(table), key=lambda part: part.tag == "tfoot"):
        rows += [part] if part.tag == "tr" else children(part) if part.tag in ("thead", "tbody", "tfoot") else []
    return [cells for row in rows if (cells := children(row))]


def header_rows(rows: list[list[Element]]) -> int:
    """How many rows at the top are marked as headers."""
    count = 0
    for cells in islice(rows, min(4, len(rows) - 1)):
        in_head = (row := parent(cells[0])) is not None and (part := parent(row)) is not None and part.tag == "thead"
        labels = [cell.tag == "th" for cell in cells if cell.tag == "th" or cell.text.strip() or cell.find("img")]
        is_empty_record = count and len(labels) == 1 and len(cells) > 1 and cells[0].tag == "th"
        if not in_head and (is_empty_record or not (labels and all(labels))):
            break
        count += 1
    return count


def starts_with_data(slots: Grid) -> bool:
    """Whether the first row of a table that marks no header is a record like the second, and so names no columns."""
    if all(row and row[0] is not None and row[0].tag == "th" for row in slots[:2]):
        return True
    if any(cell is not None and cell.select_one("b, strong") is not None for cell in slots[0]):
        return False
    first, second = ([column for column, cell in enumerate(row) if _is_entry(cell)] for row in slots[:2])
    return first == second and 0 in first


def _is_entry(cell: Element | None) -> bool:
    return cell is not None and (cell.select_one("a[href], code, tt") is not None or cell.text.rstrip().endswith(":"))


def is_layout(table: Element, rows: list[list[Element]]) -> bool:
    if len(rows) < 2 or max(map(len, rows)) < 2 or table.attr("role") in ("presentation", "none"):
        return True
    if sum(len(cells) > 1 for cells in rows) == 1 and not header_rows(rows) and len(rows) > 2:
        return True
    has_labels = any(cell.tag == "th" for cells in rows[:3] for cell in cells) or bool(header_rows(rows))
    if has_labels:
        return table.select_one("td h1, td h2, td table table, td .postbody") is not None
    if table.select_one("table, h1, h2, h3, blockquote, form") is not None:
        return True
    return any(
        len(cell.text) > _LONG_CELL and cell.select_one("p ~ p, br ~ br, div ~ div, li")
        for cells in rows
        for cell in cells
    )


def holds_documents(table: Element, rows: list[list[Element]]) -> bool:
    """Whether some cell has more structure than one line can show."""
    if table.find("table") is not None:
        return True
    return any(len(cell) > 4 and len(cell.text) > 3 * _LONG_CELL for cells in rows for cell in cells)


def grid_of(rows: list[list[Element]]) -> Grid:
    room = 8 * sum(map(len, rows)) + 1000
    grid: Grid = [[] for _ in rows]
    for number, cells in enumerate(rows):
        slots, column = grid[number], 0
        for cell in cells:
            while column < len(slots) and slots[column] is not None:
                column += 1
            width, height = _span(cell, "colspan", 1), _span(cell, "rowspan", len(rows) - number)
            for below in grid[number : number + height]:
                room -= max(width, column + width - len(below))
                if room < 0:  # spans out of all proportion to the table
                    return [list(cells) for cells in rows]
                below.extend([None] * (column + width - len(below)))
                below[column : column + width] = [cell] * width
            column += width
    return _without_idle_columns(grid)


def _span(cell: Element, name: str, if_zero: int) -> int:
    value = cell.attr(name)
    if value is None or not (value := value.strip()).isdecimal():
        return 1
    span = int(value[:6]) or if_zero
    return min(span, _MAX_SPAN) if name == "colspan" else span


def _without_idle_columns(grid: Grid) -> Grid:
    """A column in which no cell starts exists only because of an overlong span."""
    used = {
        column
        for slots in grid
        for column, cell in enumerate(slots)
        if cell is not None and (not column or slots[column - 1] is not cell)
    }
    if len(used) == max(map(len, grid)):
        return grid
    return [[cell for column, cell in enumerate(slots) if column in used] for slots in grid]
