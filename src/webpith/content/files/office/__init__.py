"""Word, Excel and PowerPoint files, and their relatives, as markdown.

anydoc converts them, but drops what only formatting says: an exponent, code, hidden text, a tick, a shape's place.
So each format's module first rewrites the file to say those things in its text, and gathers what anydoc leaves out.
"""

import logging

import anydoc
from lxml import etree

from webpith.content.files import UnreadableError
from webpith.document import Document

from .additions import Additions
from .epub import prepare_epub
from .opendocument import prepare_opendocument
from .package import OfficeZip
from .rtf import prepare_rtf
from .sheets import prepare_sheets
from .slides import prepare_slides
from .word import prepare_word

log = logging.getLogger(__name__)

_BINARY_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PREPARERS = {
    "docx": prepare_word,
    "xlsx": prepare_sheets,
    "pptx": prepare_slides,
    "epub": prepare_epub,
    **dict.fromkeys(("odt", "ods", "odp"), prepare_opendocument),
}
_UNPREPARED = (
    "Read without its formatting: 10^6 may show as 106, ticks and comments are lost, and hidden text may show."
)
_BINARY = "An old binary format: indentation, ticks, comments and some links are lost, and hidden text may show."


def read_office(body: bytes) -> Document:
    if body.startswith(_BINARY_SIGNATURE):
        return _read_binary(body)
    additions = Additions()
    if prepared := _prepare(body, additions):
        return _document(_convert(prepared), additions)
    return _document(_convert(body), Additions(), _UNPREPARED)


def _read_binary(body: bytes) -> Document:
    from .binary import StandIns

    markdown = _convert(body)
    stand_ins = StandIns(markdown)
    try:
        if (prepared := stand_ins.put_into(body)) != body:
            markdown = stand_ins.turn_back(_convert(prepared))
    except UnreadableError as error:
        log.debug("the file is converted as it is: %s", error)
        return _document(markdown, Additions(), _UNPREPARED)
    return _document(markdown, Additions(), _BINARY)


def _convert(body: bytes) -> str:
    try:
        return anydoc.to_markdown_bytes(body)
    except anydoc.EncryptedError:
        raise UnreadableError("it needs a password") from None
    except anydoc.ConvertError as error:
        raise UnreadableError(f"it can't be converted ({error})") from None


def _document(markdown: str, additions: Additions, *notes: str) -> Document:
    document = additions.complete(markdown)
    if not document.markdown.strip():
        raise UnreadableError("it holds no text")
    document.notes += notes
    return document


def _prepare(body: bytes, additions: Additions) -> bytes | None:
    """None for a file that is too large or too irregular to rewrite."""
    kind = anydoc.format_from_bytes(body)
    if kind == "rtf":
        return prepare_rtf(body, additions)
    if kind not in _PREPARERS or not body.startswith(b"PK"):
        return None
    try:
        package = OfficeZip(body)
        _PREPARERS[kind](package, additions)
    except (UnreadableError, etree.XMLSyntaxError, ValueError) as error:
        log.debug("the %s file is converted as it is: %s", kind, error)
        return None
    return package.packed()
