"""Bytes of any type to a `Document`. Pure; the heavy converters load only for their own type."""

import math
import re
from urllib.parse import unquote, urlsplit

from webpith.content.patterns import pattern
from webpith.document import Document

from .sniff import (
    BINARY,
    FEED,
    HTML,
    MARKDOWN,
    NOTEBOOK,
    OFFICE,
    PACKED,
    PDF,
    RST,
    TEXT,
    decode,
    is_text,
    sniff,
    structure_of,
)

_PROSE_NAME = pattern(r"[^.]*(?:\.txt)?", re.I)  # as of README, NEWS and CHANGES.txt
_UNDERLINE = pattern(r"\w[^\n]?\r?\n(?:={4,}|-{4,}|~{4,})\r?\n")


class UnreadableError(Exception):
    """The file has no text that can be read; the message says why."""


def convert(
    body: bytes,
    media_type: str,
    charset: str | None,
    url: str,
    whole: bool = False,
    selector: str | None = None,
    deadline: float = math.inf,
) -> Document:
    """`media_type` is what `sniff` found. Raises `UnreadableError`, and `ValueError` for a wrong selector."""
    if media_type == HTML:
        from webpith.content.html import extract

        return extract(body, url, whole=whole, charset=charset, selector=selector).document
    document = _convert_other(body, media_type, charset, url, deadline)
    document.title = document.title or file_name(url)
    return document


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def _convert_other(body: bytes, media_type: str, charset: str | None, url: str, deadline: float) -> Document:
    if media_type == PDF:
        from .pdf import read_pdf

        return read_pdf(body, deadline)
    if media_type == OFFICE:
        from .office import read_office

        return read_office(body)
    if media_type in PACKED:
        return _unpack(body, charset, url, deadline)
    if not is_text(media_type):
        raise UnreadableError("it is binary" if media_type == BINARY else "it holds no text")
    return _read_text(decode(body, charset), media_type, url)


def _unpack(body: bytes, charset: str | None, url: str, deadline: float) -> Document:
    from .archives import decompress, is_archive, list_members

    if is_archive(body):
        return list_members(body)
    content = decompress(body)
    address = urlsplit(url)
    url = address._replace(path=re.sub(r"(?i)\.(?:gz|bz2|xz)$", "", address.path)).geturl()
    if (media_type := sniff(content, "", charset, url)) in PACKED:
        raise UnreadableError("it is packed twice")
    return convert(content, media_type, charset, url, deadline=deadline)


def _read_text(text: str, media_type: str, url: str) -> Document:
    if media_type == FEED:
        from .feed import read_feed

        if document := read_feed(text, url):
            return document
    if media_type == NOTEBOOK:
        from .notebook import read_notebook

        if document := read_notebook(text, url):
            return document
    if media_type == MARKDOWN:
        from .markdown import read_markdown

        return read_markdown(text, url)
    document = Document(markdown=text, verbatim=True, structure=structure_of(text, media_type, url))
    may_have_headings = media_type == TEXT and not document.structure and _PROSE_NAME.fullmatch(file_name(url))
    if media_type == RST or (may_have_headings and len(_UNDERLINE.findall(text[:100_000])) > 2):
        from .rst import read_rst

        return read_rst(text)
    if document.structure in ("json", "yaml"):
        from webpith.content.data.spec_json import compact_spec

        document.spec_json = compact_spec(text, is_yaml=document.structure == "yaml")
    return document
