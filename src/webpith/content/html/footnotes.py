"""Tie footnote markers to their notes, as `[^1]` and `[^1]: ...`."""

import re
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Element, Text

from webpith.content.patterns import pattern

from .tree import HEADINGS, Classes, has_fewer_children, ids_within, is_in_page, line, next_element, parent, targets

_MARKER = pattern(r"[\[(]?\s*((?:[^\W\d]{1,8} )?\d{1,4}|[a-z]{1,2}|[*†‡§]{1,3})\s*[\])]?")
_NAMED_AS_NOTE = pattern(r"fn|foot|note|cite|ftn|edn", re.IGNORECASE)
_BACKLINKS = (
    ".mw-cite-backlink, .footnote-backref, .footnote-back, .footnote-return, .reversefootnote, .backrefs, .fn-backref, "
    "[role=doc-backlink], [data-footnote-backref], [rev=footnote], :scope > .label, td.label, .footnote-number"
)
_ARROWS = "[]().^↩↑⤴⏎↵\ufe0e\ufe0f "
_RETURNS = ("back", "return", "back to text", "back to content", "return to text")
_TEXT_OF_NOTE = pattern(r"(?:\bfn|note)[-_]*(?:text|content|body|tooltip)$")
_NOTE_BLOCKS = "li, p, dd, dt, div, aside, tr, table"


class Footnote(NamedTuple):
    markers: list[Element]
    note: Element


def find_footnotes(body: Element, fragment_links: list[Element]) -> list[Footnote]:
    """Mark markers and notes with their labels, and remove the notes' return links."""
    markers: dict[str, list[Element]] = {}
    for link in fragment_links:
        if len(text := link.text) < 20 and _MARKER.fullmatch(text.strip()) and _looks_like_marker(link):
            markers.setdefault(unquote((link.attr("href") or "").partition("#")[2]), []).append(link)
    if not markers:
        return []
    elements = body.select("[id], a[name], a[href*='#']")
    order = {element: position for position, element in enumerate(elements)}
    by_name = {element.attr(key): element for element in reversed(elements) for key in ("name", "id")}
    found: list[Footnote] = []
    labels: set[str] = set()
    tried: set[Element] = set()
    for name, links in markers.items():
        target = by_name.get(name) or by_name.get(f"user-content-{name}")
        # A return link looks like a marker too, but points backwards.
        if target is None or order[target] <= order.get(links[0], len(order)) or not is_in_page(links[0]):
            continue
        if (block := _under_heading(target, links[0]) or target.closest(_NOTE_BLOCKS)) is None or block in tried:
            continue
        tried.add(block)
        note = _note_at(target, block)
        if note is None or note in links[0].ancestors or note.attr("data-footnote") is not None:
            continue
        shown = line(links[0]).strip("[]() ")
        label = shown.replace(" ", "-") if shown[0].isalnum() else "note"
        label = f"{label}-{len(labels) + 1}" if label in labels else label
        labels.add(label)
        _remove_return_links(note, shown, _page_of(links[0]))
        note = _as_box(note)
        note.attrs["data-footnote"] = label
        found.append(Footnote([_mark(link, label) for link in links], note))
    return found


def _looks_like_marker(link: Element) -> bool:
    above = parent(link)
    if (above is not None and above.tag == "sup") or link.find("sup") is not None:
        return True
    return bool(_NAMED_AS_NOTE.search(" ".join(link.attr(name) or "" for name in ("href", "class", "role", "rel"))))


def _under_heading(target: Element, marker: Element) -> Element | None:
    """Texinfo gives each note a heading that holds only its number. Wrap the two together."""
    heading = target.closest(HEADINGS)
    if heading is None or line(heading).strip("[](). ") != line(marker).strip("[]() "):
        return None
    following = takewhile(
        lambda node: not (type(node) is Element and node.matches(f"{HEADINGS}, hr")), heading.next_siblings
    )
    rest = list(following)
    note = heading.wrap(Element("div"))
    heading.tag = "span"
    note.extend(rest)
    return note


def _note_at(target: Element, note: Element) -> Element | None:
    if note.tag == "dt" and (description := next_element(note)) is not None:
        description.insert(0, Element("a", {"id": note.attr("id")}))
        note.extract()
        return description
    if note.select_one("h1, h2, h3, h4") is not None or not 0 < len(note.text) < 5000:
        return None
    # An anchor in the middle of a block does not make the block a note.
    return note if note is target or line(note).lstrip("[( ").startswith(line(target).lstrip("[( ")) else None


def _page_of(link: Element) -> str:
    return (link.attr("href") or "").partition("#")[0]


def _remove_return_links(note: Element, shown: str, page: str) -> None:
    inward = (link for link in note.select("a[href*='#']") if _page_of(link) in ("", page))
    returns = [link for link in inward if line(link).strip(_ARROWS).lower() in ("", shown, *_RETURNS)]
    for element in (*note.select(_BACKLINKS), *returns):
        if element.parent is not None:
            element.replace_with(*targets([element.attr("id") or element.attr("name") or "", *ids_within(element)]))
    first = next((node for node in note.descendants if type(node) is Text and node.data.strip()), None)
    if first is not None and note.tag != "li":
        own_number = rf"\s*(?:\[{re.escape(shown)}\]|{re.escape(shown)}(?:[.):]\s|\s*$)|[.:]\s)"
        first.data = re.sub(f"^{own_number}", "", first.data)


def _as_box(note: Element) -> Element:
    if note.tag in ("table", "tr"):
        for part in note.select("tbody, tr, td"):
            part.tag = "span"
    if note.tag == "tr":  # it must stay a row of its table, with a block in its cell
        row, note = note, Element("div", None, list(note))
        row.append(Element("td", None, [Element("div", None, [note])]))
    note.tag = "div"
    return note


def _mark(link: Element, label: str) -> Element:
    above = parent(link)
    marker = (
        above
        if above is not None and above.tag == "sup" and line(above).strip("[]()") == line(link).strip("[]()")
        else link
    )
    marker.tag = "sup"
    marker.attrs["data-footnote-label"] = label
    return marker


def bracket_sidenotes(classes: Classes) -> None:
    """A note set in the margin, or one that opens over its number, stands in the middle of its sentence."""
    for note in classes.select(("sidenote", "marginnote", *classes.containing(("fn", "note"), _TEXT_OF_NOTE))):
        if note.tag not in ("span", "small"):
            continue
        if (marker := _marker_around(note)) is not None:
            marker.replace_with(note)
        if marker is not None or note.matches(".sidenote, .marginnote"):
            note.insert(0, Text(" ("))
            note.append(Text(")"))


def _marker_around(note: Element) -> Element | None:
    marker = parent(note)
    if marker is None or marker.tag != "sup" or not has_fewer_children(marker, 4):
        return None
    return marker if _MARKER.fullmatch(marker.text.replace(note.text, "").strip()) else None


def restore_footnotes(body: Element, footnotes: list[Footnote]) -> None:
    """A marker that was kept keeps its note."""
    for markers, note in footnotes:
        note.tag = "footnote"
        if not is_in_page(note) and note.text.strip() and any(map(is_in_page, markers)):
            body.append(note)
