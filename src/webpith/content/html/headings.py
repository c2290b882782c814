"""Headings and API signatures without their permalink marks, edit links and source links."""

import re
from itertools import islice

from turbohtml import Element, Text

from webpith.content.patterns import pattern

from .tree import (
    HEADINGS,
    Classes,
    characters_around,
    ids_within,
    is_in_page,
    line,
    names,
    next_element,
    parent,
    previous_element,
    targets,
)

_TITLES = f"{HEADINGS}, dt, summary, caption, figcaption"
_MARKS = "#¶§🔗"
_MARK = pattern(r"[\s#¶§🔗⚓∞◆⌘\u200b\ufe0e\ufe0f\ue000-\uf8ff]*")
_MARK_WORDS = pattern(
    r"[\s#¶]*(?:perma(?:nent )?link.*|(?:direct |copy |anchor )?link(?: to .*| for .*)?|anchor|section titled .*)",
    re.IGNORECASE,
)
_PERMALINK = ", ".join(
    f"[class*={name} i]"
    for name in ("anchor", "headerlink", "permalink", "hashlink", "hash-link", "heading-link", "selflink", "self-link")
)
_PICTURE = "img:not([src*=icon i], [src*='.gif'], [src*='.svg'])"
_WIDGET_CLASSES = names("mw-editsection editsection viewcode-link viewcode-back view-source-button")
_SIGNATURE_CLASSES = names("member-signature type-signature method-signature tsd-signature api-signature memproto")
_BADGE_CLASSES = names("tsd-tag badge VPBadge sl-badge mlabel stab signature-attributes")
_RUSTDOC_CLASSES = names("code-header structfield item-decl main-heading")
_RUSTDOC_CONTROLS = (
    "a.src, a.srclink, #copy-path, #toggle-all-docs, .notable-traits, a.tooltip, rustdoc-toolbar, .hideme"
)


def clean_headings(body: Element, classes: Classes, fragment_links: list[Element]) -> None:
    for widget in classes.select(_WIDGET_CLASSES):
        widget.extract()
    for link in fragment_links:
        text = link.text
        if len(text) < 200 and (_MARK.fullmatch(text) or _is_worded_permalink(link, text)) and not _shows_more(link):
            _remove_permalink(link)
    for badge in classes.select(_BADGE_CLASSES):
        _set_apart(badge)
    if "classifier-delimiter" not in classes.names:
        for kind in classes.select(("classifier",)):  # a parameter's type, after a colon that Sphinx draws with CSS
            if kind.matches("dt > span"):
                kind.insert_before(Text(" : "))
    for signature in classes.select(_SIGNATURE_CLASSES):
        if signature.tag in ("div", "li") and signature.find("pre") is None:
            signature.add_class("sig").tag = "dt"
    for signature in classes.select(("attr",)):  # pdoc's
        if signature.matches("div:is(.function, .class, .variable):has(> span.name)"):
            signature.add_class("sig").tag = "dt"
    if not classes.names.isdisjoint(_RUSTDOC_CLASSES) and "docblock" in classes.names:
        _normalise_rustdoc(body)


def _set_apart(badge: Element) -> None:
    """Only a margin parts a badge from the name beside it. A heading must start with its name to be found by it."""
    heading = parent(badge)
    if heading is None or badge.closest("pre") is not None:
        return
    words = badge.text.strip()
    if heading.matches(HEADINGS) and next(heading.stripped_strings, "") == words and not words.isdecimal():
        heading.append(badge)
    badge.insert_before(Text(" "))
    if characters_around(badge)[1] not in (",", ")"):
        badge.insert_after(Text(" "))


def _shows_more(link: Element) -> bool:
    """Whether a link without words holds a picture, or the icon that is a table cell's value."""
    if link.select_one("img, stand-in") is None:
        return False
    is_value = link.matches("td > *") and not any((parent(link) or link).stripped_strings)
    if is_value or link.find("img", alt=re.compile(".{12}")) is not None:
        return True
    return link.select_one(_PICTURE) is not None and link.closest(_TITLES) is None and not link.matches(_PERMALINK)


def remove_stray_marks(body: Element) -> None:
    """Remove a heading's permalink mark that is no link of its own."""
    for heading in body.iter_elements(HEADINGS.split(", ")):
        text = heading.text.strip()
        if len(text) > 1 and (text[0] in _MARKS or text[-1] in _MARKS):
            for part in heading.select("span, a, i, button"):
                if part.text.strip() and _MARK.fullmatch(part.text) and not _ends_a_word(part, text):
                    part.extract()


def _ends_a_word(part: Element, heading: str) -> bool:
    """As in `C<span>#</span>` or `<span>#</span>include`, where nothing says that the sign is a widget."""
    is_apart = heading[1].isspace() or heading[-2].isspace()
    return part.closest("code") is not None or not (is_apart or part.tag != "span" or part.attrs)


def _is_worded_permalink(link: Element, text: str) -> bool:
    heading, has_class = link.closest(_TITLES), link.matches(_PERMALINK)
    if heading is None and not has_class:
        return False
    is_named = has_class and link.closest(HEADINGS) is not None and _is_last(link)
    if not is_named and not _MARK_WORDS.fullmatch(text.strip()):
        return False
    # If no other word is left, the link is the heading, which may well be "Link to a file".
    return heading is None or bool(re.search(r"[^\W\d]{2}", line(heading).replace(line(link), "", 1)))


def _is_last(link: Element) -> bool:
    return not any(sibling.text.strip() for sibling in islice(link.next_siblings, 5))


def _remove_permalink(link: Element) -> None:
    if link.parent is None or (link.closest("pre, code") is not None and link.closest(HEADINGS) is None):
        return
    landing = targets([link.attr("id") or link.attr("name") or "", *ids_within(link)])
    before = previous_element(link) if landing else None
    if before is not None and before.matches(HEADINGS):
        before.extend(landing)
        landing = []
    link.replace_with(*landing) if landing else link.extract()


def _normalise_rustdoc(body: Element) -> None:
    """Give fields, variants and methods the shape of a definition: a signature, then what describes it."""
    body.remove(_RUSTDOC_CONTROLS)
    for side in body.select(".rightside, .main-heading > :is(.sub-heading, .out-of-band)"):
        if (above := parent(side)) is not None and (since := side.closest(".since") or side.select_one(".since")):
            above.append(since)
        if not side.has_class("since"):
            side.extract()
    for item in body.select("span.structfield, section.variant, section.method:not(summary > *)"):
        if not is_in_page(item):
            continue
        definition = item.wrap(Element("dl"))
        item.tag = "dt"
        while (after := next_element(definition)) is not None and after.matches(".docblock, .item-info, .sub-variant"):
            definition.append(Element("dd", None, [after]))
