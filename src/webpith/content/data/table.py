"""CSV and TSV. Rows are given as they are written, always under the header row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from webpith.content.passages import Budget, Passage, Question, View
from webpith.printable import counted, one_line

from .matching import best_by_words

_QUOTED = r'"(?:[^"]++|"")*+"'
_ROWS = re.compile(r"#?rows?[= ]*(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}|\*))?", re.I)
_MOST_ROWS = 20
_SAMPLE_ROWS = 200
_PASSAGE_CHARS = 1000


class CsvTable:
    """A delimited file. Rows are numbered as in a spreadsheet and RFC 7111: the header is row 1."""

    def __init__(self, text: str) -> None:
        self._text = text
        first_line = re.sub(_QUOTED, "", text[:20_000]).lstrip("\r\n").partition("\n")[0]
        self._delimiter = max("\t,;|", key=first_line.count) if re.search("[\t,;|]", first_line) else ","
        delimiter = re.escape(self._delimiter)
        field = rf"(?: *+{_QUOTED})?+[^{delimiter}\r\n]*+"
        self._field = re.compile(rf"{delimiter}({field})")
        self._row = re.compile(rf'(?=[^\r\n])(?:[^"\r\n]++(?!")|{field}(?:{delimiter}{field})*+)')
        header = self._row.search(text)
        self._header, self._body = (header[0], header.end()) if header else ("", 0)
        self._names = [_unquoted(name) for name in self._fields(self._header)]

    def outline(self, name: str, budget: Budget) -> View:
        samples: list[dict[str, None]] = [{} for _ in self._names]
        for row in islice(self._rows(), _SAMPLE_ROWS):
            for values, field in zip(samples, self._fields(row[0]), strict=False):
                values[one_line(field, 40)] = None
        lines = [f"{counted(sum(1 for _ in self._rows()), 'row')} under a header of {counted(len(samples), 'column')}:"]
        for column, values in zip(self._names, samples, strict=True):
            lines.append(f"- {one_line(column)} (such as {', '.join(islice(filter(None, values), 3)) or 'nothing'})")
        shown = budget.first_lines(lines)
        note = "section= takes column names, or rows such as row=2-20; query= finds rows."
        if len(shown) < len(lines):
            note += f" A larger max_chars lists {len(lines) - len(shown):,} more."
        return View("\n".join(shown), None, [note])

    def part(self, name: str, offset: int, budget: Budget) -> View | None:
        if not (selection := self._select(name)):
            return None
        lines = [selection[0]]
        room = budget.less(lines[0])
        for start, line in selection[1]:
            if start < offset:
                continue
            if not room.holds(f"\n{line}"):
                if len(lines) == 1:
                    return _cut_row(f"{lines[0]}\n{line}", budget)
                return View("\n".join(lines), start, [f"More rows: go on with this section and offset={start}."])
            room = room.less(f"\n{line}")
            lines.append(line)
        return View("\n".join(lines)) if budget.holds(lines[0]) else _cut_row(lines[0], budget)

    def answer(self, question: Question, name: str, budget: Budget) -> View | None:
        def rows() -> Iterator[str]:
            selection = self._select(name) if name else None
            return (line for _, line in selection[1]) if selection else (row[0] for row in self._rows())

        best, matches = best_by_words(rows(), question, _MOST_ROWS)
        if not best:
            return None
        wanted = set(best)
        found = {index: row for index, row in enumerate(islice(rows(), max(best) + 1)) if index in wanted}
        header = selection[0] if name and (selection := self._select(name)) else self._header
        shown = sorted(best[: max(len(budget.first_lines([header, *(found[index] for index in best)])) - 1, 0)])
        if not shown:
            return _cut_row(f"{header}\n{found[best[0]]}", budget)
        note = f"The header and the best {len(shown)} of {counted(matches, 'matching row')}"
        note += "." if name else f": row {', '.join(str(index + 2) for index in shown)}."
        return View("\n".join([header, *(found[index] for index in shown)]), None, [note])

    def passages(self) -> Iterator[Passage]:
        start, number = None, 0
        for index, row in enumerate(chain(self._rows(), [None])):
            if start is not None and (row is None or row.end() - start > _PASSAGE_CHARS):
                end = row.start() if row else len(self._text)
                anchor, header = f"row={number}-{index + 1}", f"{self._header[:_PASSAGE_CHARS]}\n"
                yield Passage(start, end, self._text[start:end], anchor=anchor, before=header)
                start = None
            if start is None and row:
                start, number = row.start(), index + 2

    def _rows(self) -> Iterator[re.Match[str]]:
        return self._row.finditer(self._text, self._body)

    def _fields(self, row: str) -> list[str]:
        return self._field.findall(self._delimiter + row)

    def _select(self, name: str) -> tuple[str, Iterable[tuple[int, str]]] | None:
        """The header and the rows, each with its position, of a range of rows or of some columns."""
        columns = {column.casefold(): index for index, column in reversed(list(enumerate(self._names)))}
        name = name.strip()
        wanted = [name] if name.casefold() in columns else name.removeprefix("#").removeprefix("col=").split(",")
        picked = [columns.get(part.strip().casefold(), -1) for part in wanted]
        if -1 not in picked:

            def narrowed(row: str) -> str:
                fields = self._fields(row)
                return self._delimiter.join(fields[index] if index < len(fields) else "" for index in picked)

            return narrowed(self._header), ((row.start(), narrowed(row[0])) for row in self._rows())
        if not (span := _ROWS.fullmatch(name)):
            return None
        first = max(int(span["first"]) - 2, 0)
        stop = None if span["last"] == "*" else max(int(span["last"] or span["first"]) - 1, 0)
        if not any(islice(self._rows(), first, first + 1)):
            return None
        return self._header, ((row.start(), row[0]) for row in islice(self._rows(), first, stop))


def _unquoted(field: str) -> str:
    field = field.strip()
    return field[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, field) else field


def _cut_row(text: str, budget: Budget) -> View:
    return View(text[: budget.reach(text)], None, [f"Cut: the header and one row need max_chars={len(text)}."])
