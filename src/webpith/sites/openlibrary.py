"""Open Library: works, editions and authors."""

from itertools import zip_longest

from msgspec import Struct

from webpith.document import Document
from webpith.system.net.urls import Url

from .api import Api, changed, quoted
from .shapes.writer import DocumentWriter, joined

PATH = r"(?P<key>/(?:(?:works|books|authors)/OL\d+[WMA]|isbn/[\dXx-]+))(?:/(?!editions$)[^/.]*)?"
PROBE = "https://openlibrary.org/works/OL45804W"

_SITE = "https://openlibrary.org"
_MOST_AUTHORS = 5  # each costs a request, and a second

Text = str | dict[str, str]


class Reference(Struct):
    key: str = ""
    author: "Reference | None" = None


class Record(Struct):
    title: str = ""
    """For an author, an honour such as `OBE`."""
    name: str = ""
    subtitle: str = ""
    description: Text = ""
    bio: Text = ""
    first_sentence: Text = ""
    authors: list[Reference] = []
    by_statement: str = ""
    first_publish_date: str = ""
    publish_date: str = ""
    publishers: list[str] = []
    edition_name: str = ""
    physical_format: str = ""
    number_of_pages: int = 0
    isbn_10: list[str] = []
    isbn_13: list[str] = []
    subjects: list[str] = []
    works: list[Reference] = []
    birth_date: str = ""
    death_date: str = ""
    location: str | list[str] = ""


async def read(api: Api, url: Url, key: str) -> Document:
    api.limit("openlibrary.org", 1, 1)
    record = await _record(api, key)
    keys = [(each.author or each).key for each in record.authors]
    lookups = [api.optional("An author's name", _record(api, author)) for author in keys[:_MOST_AUTHORS]]
    names = [found.name if (found := await lookup) else "" for lookup in lookups]
    authors = [name or _SITE + author for name, author in zip_longest(names, keys)]
    facts = {
        "Authors": authors if any(names) else joined(record.by_statement, *authors),
        "Lived": (record.birth_date or record.death_date) and f"{record.birth_date} – {record.death_date}",
        "First published": record.first_publish_date,
        "Edition": joined(record.edition_name, *record.publishers, record.publish_date, record.physical_format),
        "Pages": record.number_of_pages,
        "ISBN": record.isbn_13 + record.isbn_10,
        "Subjects": record.subjects,
        "Work": [_SITE + work.key for work in record.works],
        "First sentence": _text(record.first_sentence),
    }
    writer = DocumentWriter(": ".join(filter(None, (record.name or record.title, record.subtitle))), facts)
    writer.body(_text(record.description or record.bio))
    return writer.document(url.href, ", ".join(filter(None, names)))


async def _record(api: Api, key: str) -> Record:
    record = await api.json(f"{_SITE}/{quoted(key.lstrip('/'))}.json", Record)
    if not (record.title or record.name) and isinstance(record.location, str) and record.location.startswith("/"):
        record = await api.json(f"{_SITE}{quoted(record.location)}.json", Record)  # it was merged into another
    if not (record.title or record.name):
        raise changed("the record has no title or name")
    return record


def _text(value: Text) -> str:
    return value if isinstance(value, str) else value.get("value", "")
