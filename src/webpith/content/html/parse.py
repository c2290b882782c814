"""Bytes or text to a tree, within stated limits."""

import codecs
import re
from collections import Counter
from itertools import islice
from typing import cast

import turbohtml
from turbohtml import Document, Element, Text

from webpith.content.patterns import pattern

from . import nesting

MAX_CHARACTERS = 25_000_000
MAX_ELEMENTS = 600_000
MAX_DEPTH = 512  # the parser's own limit, as in browsers

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_START_TAG = pattern(r"<[A-Za-z][^<>]*")
_QUOTED = pattern(r'"[^"]*"')
_FORMATTING_TAG = pattern(r"<(/?)(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s>]", re.IGNORECASE)
_EMPTY_RAW_TEXT = pattern(r"<(script|title|textarea|iframe|style)(\s[^<>]*|)/>")
_CDATA = pattern(r"(<(?:pre|code|p)\b[^<>]*+>\s*+)<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_DEEPEST = turbohtml.XPath("/*" * MAX_DEPTH)
_OWNS_ITS_TEXT = "script, style, template, pre, p, li, h1, h2, h3, h4, h5, h6, [hidden], [style]"


def parse(html: str | bytes, charset: str | None, notes: list[str]) -> Document:
    """Parse a whole page; add a note for each limit that cut something."""
    text = decode_html(html, charset) if isinstance(html, bytes) else html.removeprefix("\ufeff")
    if "1999/xhtml" in text[:1000]:
        text = _from_xhtml(text)
    tag_count = text.count("<") if len(text) > 200_000 else 0
    is_big = tag_count > 50_000 or len(text) > 5_000_000  # no smaller page can reach a limit
    if not (is_big and nesting.looks_deep(text)):
        cuts: list[str] = []
        tree = _parsed(_within_limits(text, cuts) if is_big else text)
        if not _DEEPEST(tree):
            notes += cuts
            return tree
        del tree
    flat = nesting.flatten(text)
    if flat != text:
        notes.append("Very deeply nested markup was flattened: its text is kept, its layout is not.")
    tree = _parsed(_within_limits(flat, notes) if is_big else flat)
    _return_text_to_owners(cast("list[Element]", _DEEPEST(tree)))
    return tree


def _from_xhtml(text: str) -> str:
    """Read as HTML, `<script/>` would swallow the rest of the page, and a CDATA section would be a comment."""
    text = _EMPTY_RAW_TEXT.sub(r"<\1\2></\1>", text)
    if text.startswith("<?xml") and "<![CDATA[" in text:
        text = _CDATA.sub(lambda found: found[1] + found[2].replace("&", "&amp;").replace("<", "&lt;"), text)
    return text


def _parsed(text: str) -> Document:
    return turbohtml.parse(text, positions=False, scripting=True, allow_declarative_shadow_roots=False)


def decode_html(data: bytes, charset: str | None) -> str:
    """Decode as a browser does, except that a label which the bytes contradict is overruled."""
    if not data.startswith(_BYTE_ORDER_MARKS) and not _is_wide_or_shifted(data):
        text = data.decode(errors="replace")
        damaged = text.count("\ufffd")
        # Text in another encoding almost never forms valid UTF-8 sequences.
        if not damaged or damaged * 8 < len(data) - len(text):
            return text
    return data.decode(_codec(data, charset), errors="replace").removeprefix("\ufeff")


def _is_wide_or_shifted(data: bytes) -> bool:
    """UTF-16 and ISO-2022-JP both pass for UTF-8."""
    return data.count(0, 0, 6) == 3 or b"\x1b$" in data


def _codec(data: bytes, charset: str | None) -> str:
    from turbohtml.detect import detect  # also registers the `whatwg-` codecs

    declared = detect(data[:4096] if data.startswith(_BYTE_ORDER_MARKS) else data[:1_000_000])
    if declared.bom and declared.codec:
        return declared.codec
    if data.count(0, 0, 6) == 3:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    # Without its meta tags, the page's encoding is judged by the bytes alone.
    sniffed = detect(re.sub(rb"(?i)<meta", b"<", data[:1_000_000])).codec
    try:
        header = turbohtml.parse(b"", encoding=charset.strip(" \t\"'")).encoding if charset else None
    except (LookupError, ValueError):
        header = None
    labels = [f"whatwg-{header}".lower() if header else None, declared.codec]
    credible = [label for label in labels if label and not label.startswith(("whatwg-utf", "whatwg-replacement"))]
    if sniffed and (sniffed in credible or not credible):
        return sniffed
    return credible[0] if credible else "utf-8"


def _within_limits(text: str, notes: list[str]) -> str:
    text = _without_unclosed_formatting(text)
    end = load = 0
    while end < min(len(text), MAX_CHARACTERS) and load < MAX_ELEMENTS:
        part = text[end : end + 30_000]
        tags = _START_TAG.findall(part)
        attributes = len(_QUOTED.sub(" ", " ".join(tags)).replace("/", " ").split()) - len(tags)
        # A stray `</p>` makes an element too.
        load += max(len(tags) + part.count("<!"), part.count("</"), attributes // 5)
        end += len(part)
    if end < len(text):
        limit = (
            f"{MAX_CHARACTERS:,} characters" if end >= MAX_CHARACTERS else f"{MAX_ELEMENTS:,} elements' worth of markup"
        )
        share = max(1, 100 * end // len(text))
        notes.append(f"Only the first {share}% of the page was read: it has more than {limit}. format=raw has it all.")
    return text[:end].replace("\0", "")


def _without_unclosed_formatting(text: str) -> str:
    """The parser opens an unclosed `<b>` again in every later block, which multiplies the size of a big tree."""
    balance: Counter[str] = Counter()
    for tag in islice(_FORMATTING_TAG.finditer(text), 2 * MAX_ELEMENTS):
        balance[tag[2].lower()] += -1 if tag[1] else 1
    unclosed = "|".join(name for name, count in balance.items() if count > 0)
    return re.sub(rf"(?i)</?(?:{unclosed})(?:\s[^<>]*)?>", "", text) if (+balance).total() > 3 else text


def _return_text_to_owners(deepest: list[Element]) -> None:
    """Past its depth limit the parser leaves elements empty, with their text after them: a script would show."""
    for element in [element for holder in deepest for element in holder.iter_elements(include_self=True)]:
        following = element.next_sibling
        if isinstance(following, Text) and not len(element) and element.matches(_OWNS_ITS_TEXT):
            element.append(following)
