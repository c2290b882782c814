"""Put a document together from facts and from other people's markdown or HTML."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Protocol, runtime_checkable

from msgspec import Struct

from webpith import printable
from webpith.content.addresses import join_url
from webpith.content.files.markdown import read_markdown
from webpith.content.markdown.blocks import fenced, scan
from webpith.content.markdown.code import split_fences
from webpith.content.markdown.links import Span, address_spans, edited, find_links
from webpith.document import Anchor, Document
from webpith.printable import one_line

Facts = Mapping[str, object]

_BADGE = re.compile(r"shields\.io|badge|travis-ci\.", re.I)
_AFTER_A_BADGE = re.compile(r"[ \t]*\n?")
_RELATIVE = re.compile(r"(?![a-z][\w+.-]*:|#).", re.I)
_MAY_BE_CODE = re.compile(r"(?: {2}|\t)[ \t]*+(?![-*+] |\d+\. )")  # a README may be reStructuredText
_PATH_LIKE = re.compile(r"/|\.\w+(?:#|$)|^[A-Z]{6}")  # `handlers[0](event)` is no link
_COMMENT_START = re.compile(r"^ {0,3}<!--", re.M)


class Body(Struct):
    """Someone's text."""

    text: str
    html: bool = False
    base: str = ""
    """What its relative links start from."""
    root: str = ""
    """What links that begin with a slash start from, if not the host: a repository's top folder."""


@runtime_checkable
class Renderable(Protocol):
    """What a reader returns to have it rendered off the event loop."""

    def render(self, url: str) -> Document: ...


class DocumentWriter:
    """Adds blocks of markdown one after another, and keeps the offset of each anchor."""

    def __init__(self, title: str, facts: Mapping[str, object] = {}) -> None:
        self.title = one_line(title, 400)
        self._parts: list[str] = []
        self._length = 0
        self._anchors: list[Anchor] = []
        self._notes: list[str] = []
        self.heading(1, self.title)
        self.facts(facts)

    def add(self, text: str, *ids: str) -> None:
        self._anchors += [Anchor(id, self._length) for id in ids if id]
        if text.strip():
            self._parts.append(text := text.strip("\r\n").rstrip())
            self._length += len(text) + 2

    def heading(self, level: int, text: str, *ids: str) -> None:
        self.add(f"{'#' * min(level, 6)} {one_line(text, 400)}", *ids)

    def facts(self, facts: Facts) -> None:
        self.bullets(f"{name}: {text}" for name, value in facts.items() if (text := _fact(value)))

    def bullets(self, lines: Iterable[str], heading: str = "") -> None:
        if text := "\n".join(f"- {' '.join(line.split())}" for line in lines):
            if heading:
                self.heading(2, heading)
            self.add(text)

    def code(self, text: str, language: str = "") -> None:
        self.add(fenced(text.removesuffix("\n"), language))

    def body(self, body: Body | str, under: int = 1) -> None:
        """Its headings go below level `under`."""
        self.add(embedded(body if isinstance(body, Body) else Body(body), under))

    def include(self, document: Document) -> None:
        shift = self._length - (len(document.markdown) - len(document.markdown.lstrip("\r\n")))
        self._anchors += [Anchor(a.id, a.start + shift, a.end and a.end + shift) for a in document.anchors]
        self._notes += document.notes
        self.add(document.markdown)

    def document(self, url: str, author: str = "", date: str = "") -> Document:
        markdown = "\n\n".join(self._parts) + "\n"
        return Document(
            markdown=markdown,
            title=self.title,
            author=author,
            date=date,
            anchors=self._anchors,
            links=read_markdown(markdown, url).links,
            notes=self._notes,
        )


def embedded(body: Body, under: int) -> str:
    """Markdown that can't disturb what is around it, without the comments and badges that no reader sees or needs."""
    text = body.text.replace("\r\n", "\n").removeprefix("\ufeff")
    if body.html:
        from webpith.content.html import fragment_markdown

        text = fragment_markdown(text, body.base)
    else:
        text = "".join(part if is_code else _without_comments(part) for part, is_code in split_fences(text))
        text = edited(text, _link_changes(text, body))
    blocks = scan(Document(markdown=text))
    shift = max(under + 1 - min((block.level for block in blocks if block.level), default=7), 0)
    parts, done = [], 0
    for block in blocks:
        if block.level and shift and text[block.start] != " ":  # an indented one is more likely a comment in code
            title = text[block.start : block.end].partition("\n")[0].strip().lstrip("#").strip()
            parts += [text[done : block.start], f"{'#' * min(block.level + shift, 6)} {title}"]
            done = block.end
    is_open = blocks and blocks[-1].kind == "code" and blocks[-1].body_end >= len(text)
    return "".join([*parts, text[done:].rstrip(), f"\n{blocks[-1].closer}" if is_open else ""])


def day(moment: str | float) -> str:
    """An ISO date, from an ISO time or from seconds since 1970."""
    if isinstance(moment, str):
        return moment[:10]
    return datetime.fromtimestamp(moment, UTC).date().isoformat() if moment else ""


def counted(number: int | None, noun: str) -> str:
    return "" if number is None else printable.counted(number, noun)


def joined(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def _fact(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(str(item) for item in value if item)
    return str(value) if value else ""


def _link_changes(text: str, body: Body) -> Iterator[tuple[Span, str]]:
    """Badges go, with any link around them, and relative addresses become absolute."""
    links = find_links(text)
    around = {link.text_span: link for link in links}
    badges = [around.get(link.span, link) for link in links if link.is_image and _BADGE.search(link.address)]
    for start, end in (badge.span for badge in badges):
        gap = _AFTER_A_BADGE.match(text, end)
        yield (start, gap.end() if gap else end), ""
    for start, end in address_spans(text) if body.base else ():
        written, line_start = text[start:end], text.rfind("\n", max(start - 2000, 0), start) + 1
        if _RELATIVE.match(written) and _PATH_LIKE.search(written) and not _MAY_BE_CODE.match(text, line_start):
            from_root = body.root and re.match("/(?!/)", written)
            with suppress(ValueError):
                yield (start, end), join_url(body.root, f".{written}") if from_root else join_url(body.base, written)


def _without_comments(text: str) -> str:
    parts, done = [], 0
    while (start := _COMMENT_START.search(text, done)) and (end := text.find("-->", start.end())) >= 0:
        parts.append(text[done : start.start()])
        done = end + 3 + text.startswith("\n", end + 3)
    return "".join([*parts, text[done:]])
