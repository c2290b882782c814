"""What the readers of indexes are given, and what they give back."""

import re
import struct
import zlib
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from webpith.content.passages import Candidate
from webpith.operations.docs.leads import Lead, Sought
from webpith.operations.docs.requests import MAX_INDEX_BYTES, SiteRequests
from webpith.snapshot import Snapshot
from webpith.system.net.urls import parse_url

MALFORMED = (msgspec.DecodeError, ValueError, LookupError, RecursionError, struct.error, zlib.error)


class Site(Struct):
    requests: SiteRequests
    start: Snapshot
    folder: str
    sought: Sought

    async def file(self, address: str) -> bytes:
        """Empty if it can't be had."""
        return await self.requests.index_file(address, parse_url(self.start.final_url)) or b""


class Listing(Struct):
    leads: list[Lead] = []
    has_text: bool = False
    """The index knows every page's words, so that links add nothing."""
    passages: list[Candidate] = []
    """The pages' own text, if the index is a copy of it."""
    name: str = ""
    advice: str = ""
    """What to try if the symbol that was asked for is not found."""


def html_of(page: Snapshot) -> str:
    return page.body.decode(errors="replace") if page.is_html else ""


def first_group(pattern: str, html: str) -> str | None:
    found = re.search(pattern, html)
    return found[found.lastindex or 0] if found else None


def between(script: bytes, opening: bytes, closing: bytes) -> bytes:
    """From the first `opening` to the last `closing`: the data that a script assigns. Raises `ValueError`."""
    return script[script.index(opening) : script.rindex(closing) + 1]


def inflate(data: bytes) -> bytes:
    """zlib or gzip, up to a limit."""
    return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, 4 * MAX_INDEX_BYTES)


def section_leads(sections: Iterable[tuple[str, str, str]], sought: Sought) -> list[Lead]:
    """From an index of each section's (URL, title, text). A page's first section has its title."""
    sections = list(sections)
    titles = {url.partition("#")[0]: title for url, title, _ in reversed(sections)}
    likely = sought.likeliest(sections, lambda section: f"{section[1]} {section[2]}")
    return [
        *(Lead(url, title=title) for url, title in reversed(titles.items())),
        *(Lead(url, title=title, text=re.sub(r"<[^<>]*>", " ", text)) for url, title, text in likely),
    ]
