"""llms.txt lists a site's pages with a line on each, and llms-full.txt is a copy of them all."""

import asyncio
import re

from webpith.content.passages import Candidate, chunks, prepare_entries
from webpith.document import Document
from webpith.operations.docs.leads import Sought, links_of
from webpith.snapshot import Snapshot
from webpith.system.net.urls import parse_url

from .contract import Listing, Site

NAME = "llms.txt"

_TOP_HEADING = re.compile(r"^(?=# \S)", re.M)
_SOURCE = re.compile(r"^(?:Source|URL): *<?(https?://[^\s>#]+)\S*$", re.M | re.I)
_MOST_CHARS = 600_000
"""Of a longer copy, only the likeliest pages are cut into passages."""
_PART_TOKENS = 5000


async def read(site: Site, root: str) -> Listing:
    """A copy that stands above the manual's folder may be of another version, so it needs its pages' addresses."""
    for folder in dict.fromkeys((root, parse_url(root).origin + "/")):
        listed = _text(await site.file(f"{folder}llms.txt"))
        full = _text(await site.file(f"{folder}llms-full.txt")) if listed or folder == root else ""
        if listed or full:
            page = Snapshot(url=folder, final_url=f"{folder}llms.txt", via="http", document=Document(markdown=listed))
            leads = [lead for lead in links_of(page) if lead.url.startswith(root)]
            return Listing(leads, passages=await asyncio.to_thread(passages_in, full, folder, site.sought))
    return Listing()


def passages_in(full: str, folder: str, sought: Sought) -> list[Candidate]:
    passages, room = [], _MOST_CHARS
    for url, text in sought.likeliest(_pages(full, f"{folder}llms-full.txt"), lambda page: page[1]):
        if room > 0:
            passages += [Candidate(entry, url) for entry in prepare_entries(Document(markdown=text)).passages]
            room -= len(text)
    return passages


def _pages(full: str, own_url: str) -> list[tuple[str, str]]:
    """Each page's (URL, text). A page begins at a top heading outside code; it may give its address below that."""
    parts: list[list[str]] = []
    in_code = False
    for piece in _TOP_HEADING.split(full):
        if not in_code:
            parts.append([])
        parts[-1].append(piece)
        in_code ^= len(re.findall(r"(?m)^ *```", piece)) % 2 == 1
    pages = []
    for text in map("".join, parts):
        source = _SOURCE.search(text, 0, 500)
        url, body = (source[1], text[: source.start()] + text[source.end() :]) if source else (own_url, text)
        if len(body) <= _MOST_CHARS:
            pages.append((url, body))
        else:  # a whole manual under one heading competes in parts
            pages += [(url, part.text) for part in chunks(Document(markdown=body), _PART_TOKENS, 0)]
    return pages


def _text(body: bytes) -> str:
    text = body.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return "" if text.lstrip().startswith("<") and not text.lstrip().startswith("<SYSTEM") else text  # an app's shell
