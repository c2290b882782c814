"""Tables: lines within a ruled grid, or lines whose gaps stand one above the other."""

import re
from bisect import bisect_left, bisect_right
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from .bidi import reads_right_to_left
from .grids import Grid
from .inline import BULLETS, LEADER, LIST_MARK
from .model import Line, Ruling, TextSpan
from .spans import WIDEST_SPACE

Row = list[list[TextSpan]]
"""The spans of each cell."""
_Extent = tuple[float, float]

_NUMBER = re.compile(r"[-+−$€£(]?\d[\d.,]*[%)]?")
_CLEAR_GUTTER = 0.9  # ems
_MOST_LINES_IN_CELL = 5
_WIDEST_ROW_GAP = 3.2


class PrintedTable(NamedTuple):
    rows: list[Row]
    has_header: bool
    line_count: int

    @property
    def explains_terms(self) -> bool:
        """Whether it may be only a list of options or names, each beside the prose that describes it."""
        if self.has_header or len(self.rows[0]) != 2:
            return False
        terms, prose = ([span.font.fixed_width for row in self.rows for span in row[column]] for column in (0, 1))
        return all(terms) and not all(prose)


def ruled_table(lines: list[Line], start: int, grids: list[Grid], rules: list[Ruling]) -> PrintedTable | None:
    """The table in a grid that begins at lines[start], if there is one."""
    for grid in grids:
        inside = list(takewhile(partial(_is_inside, grid), lines[start:]))
        if len(inside) >= 2 and (table := _table(inside, grid.dividers, rules, is_grid=True)):
            return table
    return None


def aligned_table(lines: list[Line], start: int, rules: list[Ruling]) -> PrintedTable | None:
    """The table without a grid that begins at lines[start]. It runs on while its lines keep clear of its gutters."""
    first = _first_row(lines, start)
    if len(first.spans) < 2 or LEADER.search(first.text):
        return None
    # Gutters hardly wider than a space are believed only of three columns and three rows.
    for gutter, least in ((WIDEST_SPACE, 3), (_CLEAR_GUTTER, 2)):
        columns = _merged([(span.left, span.right) for span in first.spans], gutter * first.size)
        if len(columns) < least or (len(columns) == 2 and _is_list_item(first, columns)):
            continue
        end, columns = _follow(lines, start, columns, 0.75 * gutter)
        if len(columns) >= least and _is_aligned(lines[start:end], columns, least):
            return _table(lines[start:end], [left - 0.1 for left, _ in columns[1:]], rules, is_grid=False)
    return None


def _first_row(lines: list[Line], start: int) -> Line:
    """The first line, with the name beside it if that is set lower, at the middle or the foot of its row."""
    first = lines[start]
    for line in lines[start + 1 : start + _MOST_LINES_IN_CELL]:
        name = line.spans[0]
        if name.order < first.spans[0].order and name.right < first.left and name.size == first.size:
            return Line([name, *first.spans], first.baseline, first.size)
    return first


def _follow(lines: list[Line], start: int, columns: list[_Extent], gutter: float) -> tuple[int, list[_Extent]]:
    """Where the table ends, and its columns once all of its lines have widened them."""
    first = lines[start]
    end = start + 1
    for index in range(start + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        wider = _merged(columns + [(span.left, span.right) for span in line.spans], gutter * line.size)
        is_apart = line.baseline - above.baseline > _WIDEST_ROW_GAP * line.size or line.size > 1.15 * first.size
        is_listing = line.is_fixed_width and all(_is_one_piece_of_code(other) for other in lines[index : index + 2])
        is_other = is_listing or line.spans[0].text in BULLETS or LEADER.search(line.text)
        if is_apart or is_other or _closes_gutter(columns, wider, lines[start:index]):
            break
        # A line in the first column alone may be the text after the table, unless it is the rest of a cell.
        if line.right > wider[0][1] or line.spans[0].order < max(span.order for span in lines[end - 1].spans):
            end, columns = index + 1, wider
        elif index - end >= 2:
            break
    return end, columns


def _closes_gutter(columns: list[_Extent], wider: list[_Extent], lines: list[Line]) -> bool:
    """Whether going from `columns` to `wider` loses a gutter, other than a wide space in one line of a cell."""
    starts = {left for left, _ in wider}
    for (_, before), (left, right) in pairwise(columns):
        if not any(before < start <= left for start in starts):
            uses = sum(any(left <= span.left < right for span in line.spans) for line in lines)
            if len(wider) < 2 or left - before > 1.5 * lines[0].size or uses > 1 or before == columns[0][1]:
                return True
    return False


def _is_inside(grid: Grid, line: Line) -> bool:
    return grid.box.holds(line.left + 2, line.baseline) or grid.box.holds(line.right - 2, line.baseline)


def _is_list_item(line: Line, columns: list[_Extent]) -> bool:
    mark = line.spans[0]
    is_close = columns[1][0] - mark.right < 2.5 * line.size or mark.text in BULLETS
    return is_close and mark.right == columns[0][1] and bool(LIST_MARK.fullmatch(mark.text + " "))


def _is_one_piece_of_code(line: Line) -> bool:
    return line.is_fixed_width and all(b.left - a.right < 2 * line.size for a, b in pairwise(line.spans))


def _merged(extents: list[_Extent], least_gap: float) -> list[_Extent]:
    merged: list[_Extent] = []
    for left, right in sorted(extents):
        if merged and left - merged[-1][1] < least_gap:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _is_aligned(lines: list[Line], columns: list[_Extent], least_rows: int) -> bool:
    """The wide spaces of justified text may also stand one above the other, but only by chance."""
    used = [{bisect_right(columns, (span.left + 0.1,)) for span in line.spans} for line in lines]
    # A name at the middle of its row has a line to itself, squeezed between two of its description's.
    parted = [
        line
        for line, own, below in zip(lines, used, [*lines[1:], None], strict=True)
        if len(own) > 1 or (own == {1} and below and below.baseline - line.baseline < 0.9 * line.size)
    ]
    if len(parted) >= 4:
        return True
    gutter = max(b[0] - a[1] for a, b in pairwise(columns)) / lines[0].size
    flush = sum(any(abs(span.left - columns[1][0]) < 0.3 for span in line.spans) for line in parted)
    return len(parted) >= least_rows and (gutter > 1.5 or flush >= max(len(parted) - 1, 2))


def _table(lines: list[Line], dividers: list[float], rules: list[Ruling], is_grid: bool) -> PrintedTable | None:
    parts = [_cells(line, dividers) for line in lines]
    used = [column for column in range(len(dividers) + 1) if any(part[column] for part in parts)]
    if len(used) < 2:
        return None
    if reads_right_to_left(line.text for line in lines):
        used.reverse()
    parts = [[part[column] for column in used] for part in parts]
    ruled = [_is_ruled_between(above, below, rules) for above, below in pairwise(lines)]
    rules_each_row = sum(ruled) >= max(2, len(ruled) / (8 if is_grid else 4))
    is_drawn_by_row = lines[-1].spans[0].order > max(span.order for span in lines[0].spans)
    rows = [parts[0]]
    for (above, line), part, is_ruled in zip(pairwise(lines), parts[1:], ruled, strict=True):
        gap = (line.baseline - above.baseline) / line.size
        if is_ruled or _begins_row(part, rows[-1], gap, rules_each_row, is_drawn_by_row):
            rows.append(part)
        else:
            rows[-1] = [cell + more for cell, more in zip(rows[-1], part, strict=True)]
    return PrintedTable(rows, len(rows) > 1 and _is_header(rows, ruled), len(lines))


def _cells(line: Line, dividers: list[float]) -> Row:
    cells: Row = [[] for _ in range(len(dividers) + 1)]
    for span in line.spans:
        cells[bisect_right(dividers, min(span.left + 1, span.right))].append(span)
    return cells


def _is_ruled_between(above: Line, below: Line, rules: list[Ruling]) -> bool:
    """An underline lies nearer to its text than a rule does."""
    between = rules[bisect_left(rules, (above.baseline + 0.2 * above.size,)) : bisect_left(rules, (below.baseline,))]
    return any(rule.start < below.right and rule.end > below.left and rule.end - rule.start > 20 for rule in between)


def _begins_row(part: Row, row: Row, gap: float, rules_each_row: bool, is_drawn_by_row: bool) -> bool:
    """Whether a line with no rule above it is a row of its own, or the rest of cells that wrap."""
    drawn = min(span.order for cell in part for span in cell)
    if gap < 0.9 or (is_drawn_by_row and drawn < max(span.order for cell in row for span in cell)):
        return False
    if any(_is_number(cell) and _is_number(more) for cell, more in zip(row, part, strict=True)):
        return True
    if rules_each_row:
        return is_drawn_by_row and bool(part[0]) and any(part[1:]) and any(row[1:])  # the rules part whole groups
    return bool(part[0]) or gap > 1.7 or (len(part) > 2 and all(part[1:]))


def _is_number(cell: list[TextSpan]) -> bool:
    return len(cell) == 1 and bool(_NUMBER.fullmatch(cell[0].text))


def _is_header(rows: list[Row], ruled: list[bool]) -> bool:
    """Whether the first row differs from the rest: by weight, by a rule, or as words above numbers or code."""
    first, last = ([span for cell in row for span in cell] for row in (rows[0], rows[-1]))
    if all(span.font.bold for span in first):
        return not all(span.font.bold for span in last)
    if any(span.font.fixed_width for span in first) or any(map(_is_number, rows[0][:1])):
        return False
    has_digits = [any(sign.isdigit() for span in spans for sign in span.text) for spans in (first, last)]
    if any(ruled[:2]) and (sum(ruled) < len(rows) - 1 or not has_digits[0]):
        return True
    return (has_digits[1] and not has_digits[0]) or any(span.font.fixed_width for span in last)
