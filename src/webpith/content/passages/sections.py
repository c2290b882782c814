"""The tree of a page's headings and API definitions."""

import re
from bisect import bisect_left
from collections import Counter

from msgspec import Struct

from webpith.content.markdown.blocks import Block
from webpith.content.markdown.links import LINK_ADDRESS
from webpith.document import Anchor, Document

NUMBERING = re.compile(r"^(?:\d+|[A-Z](?=\.\d))(?:\.\d+)*[.)]? ")

_LINK = re.compile(r"!?\[([^\[\]]*+)" + LINK_ADDRESS.pattern)
_BADGE = re.compile(r"\[!\[[^\[\]]*+(?:\]\([^()]*+\)|\]\[[^\[\]]*+\]){2}")
_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|(`++)(.+?)\2|\*++|</?(?:a|span|img|code|sup|sub|br)\b[^<>]*+>")
_HAS_MARKUP = re.compile(r"[\\`*<\[]")
# The element that a whole page is put in names no part of it.
_PAGE_WRAPPER = re.compile(r"__\w+|(?:app|root|page|main|content|container|wrapper|view|[-_])+", re.I)
_BOLD = re.compile(r"\*\*([^*\n]{1,100})\*\*")
_OWN_ID = re.compile(r"\{ ?#([\w.:-]+) ?\}$")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")
_LONGEST_LINE = 1000
_LONGEST_TITLE = 120
_LONGEST_SIGNATURE = 60
_DEEPEST = 12


class Section(Struct, gc=False):
    """A heading or an API definition, with all that is under it."""

    title: str
    start: int
    body: int
    """Where the heading or the signature ends."""
    end: int
    level: int
    """1 to 6, or 0 for an API definition."""
    slug: str = ""
    """Unique in the page, and made as GitHub makes it, so that every section has a name of its own."""
    id: str = ""
    """The page's own anchor, if it has one here."""
    anchor: str = ""
    """The fragment to cite: the section's own, else that of the nearest one around it."""
    path: tuple[str, ...] = ()
    parent: "Section | None" = None


def plain(line: str) -> str:
    """One line of markdown without its markup."""
    if _HAS_MARKUP.search(line):
        line = _LINK.sub(r"\1", _BADGE.sub("", line))
        line = _MARKUP.sub(lambda found: found[1] or found[3] or "", line)
    return " ".join(line.split())


def slugify(title: str) -> str:
    return _NOT_IN_SLUG.sub("", title.lower()).replace(" ", "-")


def find_sections(document: Document, blocks: list[Block]) -> list[Section]:
    """In page order, each before those inside it."""
    text = document.markdown
    titles = {heading.start: heading.title for heading in document.headings}
    anchors = sorted((anchor for anchor in document.anchors if not anchor.end), key=lambda anchor: anchor.start)
    starts = [anchor.start for anchor in anchors]
    found: dict[int, Section] = {}
    previous_end = heading_end = 0
    for block in blocks:
        if block.level:
            above = anchors[bisect_left(starts, heading_end) : bisect_left(starts, block.end)]
            section = found[block.start] = _heading(text, block, titles.get(block.start))
            section.id = section.id or _id_of(section, above, previous_end)
            heading_end = block.end
        previous_end = block.end
    for anchor in (*document.anchors, *_keywords(text, blocks, anchors)):
        if anchor.start < anchor.end <= len(text) and not anchor.is_page:
            definition = _definition(text, anchor)
            section = found.setdefault(definition.start, definition)
            if section.level:  # rustdoc's signatures are headings too
                section.id = anchor.id
    sections = [found[start] for start in sorted(found)]
    _nest(sections, cite_slugs=not document.anchors)
    return sections


def _heading(text: str, block: Block, known_title: str | None) -> Section:
    line = text[block.start : min(block.end, block.start + _LONGEST_LINE)].strip("\ufeff \t\r")
    if "\n" in line:
        line = line.partition("\n")[0].strip()
    else:
        line = line.lstrip("#")
        if (unclosed := line.rstrip("#")).endswith(" "):
            line = unclosed.rstrip()
    own = _OWN_ID.search(line)
    title = known_title or plain(line[: own.start()] if own else line)
    slug, own_id = slugify(title), own[1] if own else ""
    return Section(_shorten(title, _LONGEST_TITLE), block.start, block.end, len(text), block.level, slug, own_id)


def _id_of(section: Section, above: list[Anchor], previous_end: int) -> str:
    """Of the anchors since the last heading, one that is named after this heading, else the first directly above it."""
    above = [anchor for anchor in above if section.start or not _PAGE_WRAPPER.fullmatch(anchor.id)]
    slugs = section.slug, slugify(NUMBERING.sub("", section.title))
    named = (anchor.id for slug in slugs for anchor in reversed(above) if anchor.id.lower() == slug)
    near = (anchor.id for anchor in above if anchor.start >= previous_end)
    return next(named, "") or next(near, "")


def _keywords(text: str, blocks: list[Block], anchors: list[Anchor]) -> list[Anchor]:
    """A bold name under an anchor of that name begins a definition, which runs to the next one or to a heading."""
    named = {(anchor.start, slugify(anchor.id)): anchor.id for anchor in anchors if text.startswith("**", anchor.start)}
    found: list[Anchor] = []
    is_open = is_described = False
    for block in blocks if named else ():
        bold = _BOLD.match(text, block.start)
        id = bold and named.get((block.start, slugify(plain(bold[1]))))
        if id and (is_described or not is_open):  # names that stand in a row share a description
            found.append(Anchor(id, block.start, block.end))
            is_open, is_described = True, False
        elif is_open := is_open and not block.level:
            found[-1] = Anchor(found[-1].id, found[-1].start, block.end)
            is_described |= not bold or "\n" in text[block.start : block.end] or text[block.end - 1] == "."
    return found


def _definition(text: str, anchor: Anchor) -> Section:
    start = text.rfind("\n", 0, anchor.start) + 1
    body = text.find("\n", anchor.start, anchor.end)
    body = anchor.end if body < 0 else body
    line = text[start : min(body, start + _LONGEST_LINE)]
    # A qualified name says more than a signature, and in fewer words.
    named = "." in anchor.id and anchor.id.rpartition(".")[2] in line.replace("\\", "")
    title = anchor.id if named or line.lstrip().startswith("```") else plain(line).lstrip("->: ") or anchor.id
    return Section(title if named else _shorten(title, _LONGEST_SIGNATURE), start, body, anchor.end, 0, id=anchor.id)


def _shorten(title: str, longest: int) -> str:
    return title if len(title) <= longest else title[: longest - 1].rstrip() + "…"


def _nest(sections: list[Section], cite_slugs: bool) -> None:
    """Give each section its end, parent, path and anchor."""
    around: list[Section] = []
    uses: Counter[str] = Counter()
    slugs: set[str] = set()
    for section in sections:
        while around and (around[-1].end <= section.start or 0 < section.level <= around[-1].level):
            closed = around.pop()
            closed.end = min(closed.end, section.start)
        if around:
            section.parent = around[-1]
            section.end = min(section.end, section.parent.end)
            section.path, section.anchor = section.parent.path, section.parent.anchor
        section.path = (*section.path[: _DEEPEST - 1], section.title)
        base = section.slug = section.slug if section.level else section.id
        while section.slug in slugs or not section.slug:
            uses[base] += 1
            section.slug = f"{base}-{uses[base]}"
        slugs.add(section.slug)
        section.anchor = section.id or (section.slug if cite_slugs else section.anchor)
        around.append(section)


def stretches(sections: list[Section], length: int) -> list[tuple[int, int, Section | None]]:
    """The page as consecutive spans, each with the innermost section that it lies in."""
    spans: list[tuple[int, int, Section | None]] = []
    at = 0
    current: Section | None = None
    for following in (*sections, None):
        stop = following.start if following else length
        while at < stop:
            while current and current.end <= at:
                current = current.parent
            end = min(current.end, stop) if current else stop
            spans.append((at, end, current))
            at = end
        current = following
    return spans
