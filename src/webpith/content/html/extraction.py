"""What `extract` returns."""

from functools import cached_property
from typing import Any

from webpith.document import Document, Wall

from . import walls
from .links import MAX_ADDRESS_CHARACTERS
from .prepare import Prepared
from .render import grid
from .render.html import render_html
from .render.markdown import render_markdown
from .render.text import render_text
from .tree import line

_ARTICLE_LENGTH = 300
"""Characters from which a text stands by itself, without the headline."""


class Extraction:
    """A page's content and what is known about it. All but the markdown is made when first asked for."""

    def __init__(self, page: Prepared) -> None:
        """Render what is left of a prepared page."""
        page.finish()
        addresses = page.metadata.addresses
        self.markdown, self._anchors = render_markdown(page.body, addresses)
        if addresses.exhausted:
            page.notes.append(f"Link addresses past their first {MAX_ADDRESS_CHARACTERS:,} characters were left out.")
        self.title = page.title
        self.author = page.author
        self.date = page.date
        self.language = page.metadata.language
        self.canonical = page.metadata.canonical
        self.notes = page.notes
        self._page = page

    def __repr__(self) -> str:
        return f"Extraction(title={self.title!r}, {len(self.markdown)} characters, wall={self.wall!r})"

    @cached_property
    def wall(self) -> Wall | None:
        """What stands in place of the content, or of the rest of it."""
        page = self._page
        if page.wall or len(self.markdown) > 20_000:
            return page.wall
        length = len(line(page.body))
        is_declared = length < 1000 and walls.is_declared_paid(page.metadata.entities)
        return "paywall" if is_declared or (length < 4000 and walls.asks_for_payment(page.texts)) else None

    @cached_property
    def document(self) -> Document:
        """The page in the form that is saved and passed between processes."""
        metadata = self._page.metadata
        return Document(
            markdown=self.markdown,
            title=self.title,
            author=self.author,
            date=self.date,
            language=self.language,
            canonical=self.canonical,
            anchors=self._anchors,
            links=metadata.addresses.pages(self._page.hrefs),
            notes=self.notes,
            wall=self.wall,
            refresh=self._page.refresh,
            markdown_url=metadata.markdown_url,
        )

    @cached_property
    def text(self) -> str:
        """The content with no markup and no link addresses. The headline of a long text is in `title`."""
        text = render_text(self._page.body)
        heading = self._page.body.find("h1")
        headline = render_text(heading) if heading is not None else ""
        before, found, rest = f"\n\n{text}".partition(f"\n\n{headline}\n\n")
        if found and len(before) < _ARTICLE_LENGTH < len(rest) and _says_the_same(headline, self.title):
            return f"{before}\n\n{rest}".lstrip("\n")
        return text

    @cached_property
    def html(self) -> str:
        """The content as HTML with no scripts, styles or handlers, and with absolute addresses."""
        return render_html(self._page.body, self._page.metadata.addresses)

    @cached_property
    def data(self) -> dict[str, Any]:
        """Metadata, the content's links and tables, and the page's JSON-LD, ready for `json.dumps`."""
        metadata = self._page.metadata
        return {
            "title": self.title,
            "author": self.author,
            "date": self.date,
            "language": self.language,
            "canonical": self.canonical,
            "description": metadata.description,
            "links": self._links(),
            "tables": self._tables(),
            "json_ld": metadata.json_ld,
        }

    def _links(self) -> list[dict[str, str]]:
        texts: dict[str, str] = {}
        for link in self._page.body.select("a[href]"):
            if (address := self._page.metadata.addresses.away(link.attr("href") or "")) and not texts.get(address):
                texts[address] = line(link)[:300]
        return [{"text": text, "url": address} for address, text in texts.items()]

    def _tables(self) -> list[list[list[str]]]:
        tables = []
        for table in self._page.body.select("table:not(table table table *)"):
            rows = grid.rows_of(table)
            if not grid.is_layout(table, rows):
                texts = {cell: " ".join(render_text(cell).split()) for cells in rows for cell in cells}
                tables.append([[texts[cell] if cell is not None else "" for cell in row] for row in grid.grid_of(rows)])
        return tables


def _says_the_same(headline: str, title: str) -> bool:
    words, title = headline.lower().split()[:100], title.lower()
    return bool(words) and 2 * sum(word in title for word in words) > len(words)
