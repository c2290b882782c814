"""Finding the part of a page that a heading, an anchor or an API name stands for."""

import re
from collections.abc import Callable
from itertools import pairwise
from urllib.parse import unquote

from webpith.content.markdown.blocks import scan
from webpith.document import Document

from .definitions import defined_name, parse_symbol
from .outlines import names
from .sections import NUMBERING, Section, find_sections, plain, slugify
from .words import terms

_OUTLINE_SIZE = re.compile(r" \([\d.]+k?\)$")
_LINES = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?")
_MOST_CANDIDATES = 12
_LONGEST_NAME = 500
_CLOSE_SPELLING = 0.8


def find_section(document: Document, name: str, exact: bool) -> tuple[int, int] | list[str]:
    """The span that `name` stands for, or the names that it might mean. `exact` is for a URL's fragment."""
    name = name.strip()[:_LONGEST_NAME]
    if document.verbatim and not (document.headings or document.anchors):
        return _lines(document, name.removeprefix("#")) or []
    sections = find_sections(document, scan(document))
    if exact:
        fragment = name.removeprefix("#").partition(":~:")[0]
        return _by_fragment(document, sections, fragment) or _lines(document, fragment) or []
    labels = names(sections)
    entry = _OUTLINE_SIZE.sub("", name.removeprefix("- "))
    for wanted in (name, entry):
        for section in sections:
            if labels[section.start] == wanted:
                return section.start, section.end
    title = plain(entry.lstrip("#")).strip("\"'“”")
    matches = [section for section in sections if section.title.casefold() == title.casefold()]
    is_fragment = "#" in entry and "# " not in entry
    if (is_fragment or not matches) and (span := _by_fragment(document, sections, entry.rpartition("#")[2])):
        return span
    if not matches and (span := _lines(document, name.removeprefix("#"))):
        return span
    matches = matches or _defining(sections, title, document.title) or _nearest(sections, title)
    if len(matches) == 1 or (matches and _are_overloads(matches)):
        return matches[0].start, matches[-1].end
    return [labels[section.start] for section in (matches or _related(sections, title))[:_MOST_CANDIDATES]]


def _defining(sections: list[Section], title: str, page_title: str) -> list[Section]:
    """The sections that define a name such as `drop` or `Queue.drop`, whose owner the page names somewhere above."""
    if not (symbol := parse_symbol(title)):
        return []
    named = [section for section in sections if defined_name(section.title) == symbol.parts[-1:]]
    owners = set(terms(" ".join(symbol.parts[:-1])))
    return [section for section in named if owners <= set(terms(" ".join((page_title, *section.path[:-1]))))]


def _are_overloads(sections: list[Section]) -> bool:
    """They define one name, one after another."""
    defined = {defined_name(section.title) for section in sections}
    return len(defined) == 1 and () not in defined and all(a.end == b.start for a, b in pairwise(sections))


def _lines(document: Document, fragment: str) -> tuple[int, int] | None:
    """`L10-L20`, as code hosts write it."""
    if not (found := _LINES.fullmatch(fragment)):
        return None
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    text = document.markdown
    if numbered := [a for a in document.anchors if re.fullmatch(r"L\d{1,9}", a.id)]:  # a code host's view of a file
        wanted = [anchor for anchor in numbered if first <= int(anchor.id[1:]) <= last]
        if not wanted:
            return None
        return text.rfind("\n", 0, wanted[0].start) + 1, text.find("\n", wanted[-1].start) + 1 or len(text)
    starts = [0, *(newline.end() for newline in re.finditer(r"\n(?!\Z)", text)), len(text)]
    return (starts[first - 1], starts[min(last, len(starts) - 1)]) if 0 < first < len(starts) else None


def _by_fragment(document: Document, sections: list[Section], fragment: str) -> tuple[int, int] | None:
    if not fragment:
        return None
    spellings: list[Callable[[str], str]] = [str, lambda id: unquote(id).casefold().removeprefix("user-content-")]
    for spell in spellings:
        wanted = spell(fragment)
        for anchor in document.anchors:
            if spell(anchor.id) == wanted and anchor.start < len(document.markdown):
                if anchor.end:
                    return document.markdown.rfind("\n", 0, anchor.start) + 1, anchor.end
                return _span_at(document.markdown, sections, anchor.start)
        for section in sections:
            if wanted in (spell(section.id), spell(section.slug)):
                return section.start, section.end
    return None


def _span_at(text: str, sections: list[Section], offset: int) -> tuple[int, int]:
    """A heading's section; from anywhere else, the text up to the next section."""
    end = len(text)
    for section in sections:
        if section.start > offset:
            if text[offset : section.start].isspace():
                return section.start, section.end
            end = min(end, section.start)
            break
        if offset < section.body:
            return section.start, section.end
        if offset < section.end:
            end = section.end
    return text.rfind("\n", 0, offset) + 1, end


def _nearest(sections: list[Section], title: str) -> list[Section]:
    """The sections that pass the strictest test that any section passes."""
    from difflib import get_close_matches

    *outer, title = (part.strip() for part in title.split(" > "))
    if outer:
        parent = set(terms(outer[-1]))
        sections = [section for section in sections if parent <= set(terms(" ".join(section.path[:-1])))]
    bare = {section.start: _bare(section.title) for section in sections}
    wanted, words = _bare(title), set(terms(title))
    if not wanted:
        return []
    member = "." + title.partition("(")[0].casefold()
    tests: list[Callable[[Section], bool]] = [
        lambda section: bare[section.start] == wanted,
        lambda section: f".{section.title.partition('(')[0].casefold()}".endswith(member),
        lambda section: set(terms(NUMBERING.sub("", section.title))) == words,
        lambda section: bool(words) and words <= set(terms(section.title)),
        lambda section: len(wanted) > 2 and bare[section.start].startswith(wanted),
    ]
    for test in tests:
        if matches := [section for section in sections if test(section)]:
            # A section and its own subsections are one match.
            first = matches[0]
            return [first] if all(match.end <= first.end for match in matches) and first.parent else matches
    close = get_close_matches(wanted, set(bare.values()), _MOST_CANDIDATES, _CLOSE_SPELLING)
    return [section for section in sections if bare[section.start] in close]


def _bare(title: str) -> str:
    return slugify(NUMBERING.sub("", title)).replace("-", "").replace("_", "")


def _related(sections: list[Section], title: str) -> list[Section]:
    words = set(terms(title))
    shared = {section.start: len(words.intersection(terms(section.title))) for section in sections}
    return sorted((section for section in sections if shared[section.start]), key=lambda found: -shared[found.start])
