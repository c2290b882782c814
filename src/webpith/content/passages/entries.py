"""Passages as an index keeps them, and as they compete to answer a question."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from webpith.content.addresses import with_anchor
from webpith.document import Document

from .budget import Budget
from .cutting import GAP, end_with_gap, split
from .paging import window
from .ranking import fields

if TYPE_CHECKING:
    from .meaning import Bag

_ENTRY_CHARS = 1000
_LAYOUT_CHARS = 8
_FEWEST_CHARS = 100


class Entry(Struct, array_like=True, gc=False):
    terms: str
    own_terms: str
    """Of the passage's own heading."""
    above_terms: str
    """Of the title and the headings above that."""
    heading: str
    anchor: str
    text: str


class Entries(Struct, array_like=True):
    passages: list[Entry] = []
    sketches: bytes = b""
    """What each passage is about; see `meaning.sketch`."""


class Candidate(Struct, gc=False):
    """A passage that may answer, and where it stands."""

    entry: Entry
    page: str
    """A URL without its fragment, or a file. The passages of one page support each other."""
    place: str = ""
    """How to cite it, if not as the page and the entry's anchor."""
    bias: float = 0.0
    """Log-odds added to its score: about -2 for a private or deprecated name."""

    @property
    def source(self) -> str:
        return self.place or with_anchor(self.page, self.entry.anchor)

    @property
    def size(self) -> int:
        """What it takes of a reply, in which it stands under its heading and source."""
        return len(self.entry.heading) + len(self.source) + len(self.entry.text) + _LAYOUT_CHARS

    def with_text(self, text: str) -> Self:
        return replace(self, entry=replace(self.entry, text=text))

    def within(self, max_chars: int) -> Self:
        """Itself if it fits; else cut, with a mark. A very long heading and source still leave it a few lines."""
        text = self.entry.text
        room = max(max_chars - self.size + len(text), _FEWEST_CHARS)
        if len(text) <= room:
            return self
        start = window(Document(markdown=text), 0, Budget(room).less(f"\n\n{GAP}")).content
        return self.with_text(end_with_gap(start.rstrip()))


def prepare_entries(document: Document) -> Entries:
    """This is the costly part of indexing, so it can run in a worker."""
    return prepare_all([document])[0]


def prepare_all(documents: Sequence[Document]) -> list[Entries]:
    """For short pages, sketching them together takes a third of the time."""
    from .meaning import sketch

    pages = list(map(_entries, documents))
    vectors = bag_of([entry for page in pages for entry in page]).vectors
    ends = accumulate(map(len, pages))
    return [Entries(page, sketch(vectors[end - len(page) : end])) for page, end in zip(pages, ends, strict=True)]


def _entries(document: Document) -> list[Entry]:
    from webpith.content.data.reader import open_data

    data = open_data(document)
    passages = list(data.passages()) if data else split(document, _ENTRY_CHARS)
    passages = [passage for passage in passages if not passage.is_bare_heading] or passages
    texts = [passage.readable.strip("\n") for passage in passages]
    found = fields(passages, texts, document.title[:200])
    return [
        Entry(terms, own, above, " > ".join(passage.headings) or document.title[:200], passage.anchor, text)
        for passage, text, terms, own, above in zip(passages, texts, *found, strict=True)
    ]


def bag_of(entries: Sequence[Entry]) -> "Bag":
    from .meaning import Bag

    return Bag([e.terms for e in entries], [e.own_terms for e in entries], [e.above_terms for e in entries])
