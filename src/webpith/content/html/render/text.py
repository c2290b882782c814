"""The page's words alone: no markup, no addresses, nothing that the page does not show as text."""

from turbohtml import Element

from webpith.content.html.raised import SCRIPTS, follows_a_number, script_text
from webpith.content.html.tree import line
from webpith.content.strings import squeeze

from . import grid
from .blocks import code_of
from .walk import Walk

_BREAK = "\x1e"


def render_text(body: Element) -> str:
    renderer = _Text()
    renderer.walk(body)
    renderer.flush()
    return "\n\n".join(renderer.blocks)


class _Text(Walk):
    def __init__(self) -> None:
        super().__init__(
            {"br": self._break, "pre": self._code, "table": self._table}
            | dict.fromkeys(SCRIPTS, self._script)
            | dict.fromkeys(("ul", "ol"), self._list)
            | dict.fromkeys(("code", "math"), self._verbatim)
            | {"dt": self._term, "footnote": self._footnote}
        )
        self.blocks: list[str] = []

    def flush(self) -> None:
        text = "".join(self.parts)
        self.parts.clear()
        if text and not text.isspace():
            self.blocks.append("\n".join(filter(None, map(squeeze, text.split(_BREAK)))))

    def _break(self, _: Element) -> None:
        self.parts.append(_BREAK)

    def _verbatim(self, element: Element) -> None:
        if element.select_one("br, pre") is None:
            self.parts.append(element.text)
        else:
            self.walk(element)

    def _term(self, term: Element) -> None:
        if term.has_class("sig"):
            self._verbatim(term)
        else:
            self.walk(term)
        self.flush()

    def _code(self, pre: Element) -> None:
        if code := code_of(pre):
            self.blocks.append(code)

    def _script(self, element: Element) -> None:
        if element.attr("data-footnote-label"):
            self.parts.append(f"[{line(element).strip('[]()')}]")
        elif follows_a_number(element):
            self.parts.append(script_text(element))
        else:
            self.walk(element)

    def _footnote(self, note: Element) -> None:
        self.flush()
        text = self._taken(note, "\n")
        self.blocks.append(f"[{note.attr('data-footnote')}] {text}")

    def _taken(self, element: Element, separator: str) -> str:
        """The element's blocks, joined and taken back out of the output."""
        start = len(self.blocks)
        self.walk(element)
        self.flush()
        text = separator.join(self.blocks[start:])
        del self.blocks[start:]
        return text

    def _list(self, element: Element) -> None:
        if text := self._taken(element, "\n"):
            self.blocks.append(text)

    def _table(self, table: Element) -> None:
        rows = grid.rows_of(table)
        if grid.is_layout(table, rows) or table.find("pre") is not None:
            self.walk(table)
            self.flush()
            return
        lines = [line(caption) for caption in table.select(":scope > caption")]
        lines += ("\t".join(self._taken(cell, " ").replace("\n", " ") for cell in cells) for cells in rows)
        self.blocks.append("\n".join(row for row in lines if row.strip()))
