"""Remove what is no text of the page. Where a reader would see something, leave a few words or a link in its place.

Those words go into an attribute of a `<stand-in>`, so they have no say in the choice of the content, and stay or go
with the text beside them.
"""

import re

from turbohtml import Element, Text, parse_fragment

from webpith.content.patterns import pattern
from webpith.content.strings import squeeze
from webpith.printable import counted

from .icons import icon_in
from .tree import has_fewer_children, line

_NEVER_TEXT = (
    "script", "style", "template", "svg", "title", "select", "datalist", "textarea", "canvas", "noembed", "noframes",
    "rp",
)  # fmt: skip
_MEDIA = ("iframe", "video", "audio")
_GIST = pattern(r"(https://gist\.github\.com/[\w/-]+)\.js|(https://asciinema\.org/a/\w+)\.js")
_LONGEST_LABELS, _LONGEST_INLINE_PAGE = 2000, 20_000


def remove_non_text(root: Element) -> None:
    for element in list(root.iter_elements((*_NEVER_TEXT, *_MEDIA))):
        tag = element.tag
        if tag == "svg" and element.select_one("[data-mml-node]") is not None:
            continue  # a formula, which is read later
        if tag in _STAND_INS and (stand_in := _STAND_INS[tag](element)) is not None:
            element.replace_with(stand_in)
        elif tag in _MEDIA:
            sources = element.select("source")
            element.clear()
            element.extend(sources)
        else:
            element.extract()


def _saying(words: str) -> Element:
    return Element("stand-in", {"data-text": words})


def _drawing(words: str) -> Element:
    cut = "… (format=raw has the rest)" if len(words) > _LONGEST_LABELS else ""
    return _saying(f"[Drawing: {words[:_LONGEST_LABELS]}{cut}]")


def _for_inline_frame(frame: Element) -> Element | None:
    """A frame whose page is in its `srcdoc` has no address. Its text is only counted, since it may hide some."""
    if not (source := frame.attr("srcdoc")):
        return None
    page = parse_fragment(source[:_LONGEST_INLINE_PAGE], positions=False).remove("script, style")
    words = sum(len(text.split()) for text in page.strings)
    return _saying(f"[Embedded page: {counted(words, 'word')}; format=raw has it]") if words else None


def _for_drawing(svg: Element) -> Element | Text | None:
    labels = [text for label in svg.iter_elements(("text", "foreignObject")) if (text := line(label))]
    if len(labels) > 1 or (labels and svg.closest("a, button") is None):  # one label in a link is a logo or an icon
        return _drawing("; ".join(dict.fromkeys(labels)))
    cell = svg.closest("td")
    if cell is not None and has_fewer_children(cell, 4) and cell.text.strip() == svg.text.strip():
        return _saying(icon_in(cell))
    return _for_picture(svg) if svg.attr("role") == "img" else None


def _for_picture(picture: Element) -> Element | None:
    """A short label is that of an icon or a logo."""
    label = picture.attr("aria-label") or squeeze(" ".join(picture.stripped_strings))
    is_plea = re.search("browser|support", label) is not None
    return _drawing(label) if label.count(" ") > 3 and not is_plea else None


def _for_script(script: Element) -> Element | None:
    found = _GIST.match(script.attr("src") or "")
    return Element("iframe", {"src": found[1] or found[2], "title": "Embedded code"}) if found else None


def _for_select(select: Element) -> Element | None:
    chosen = select.select_one("option[selected]") or select.select_one("option")
    return _saying(f"[{line(chosen)[:100]}]") if chosen is not None and chosen.text.strip() else None


def _for_textarea(area: Element) -> Element | None:
    """Playgrounds and snippets to copy are shown in one. Editors also keep a hidden copy of their text there."""
    is_shown = area.matches("[readonly], [rows]") and not area.matches("[hidden], [aria-hidden], [style], [data-look]")
    is_code = "\n" in area.text.strip() and "</p>" not in area.text  # not the article again, for republishing
    return Element("pre", None, [Text(area.text)]) if is_shown and is_code else None


_STAND_INS = {
    "svg": _for_drawing,
    "canvas": _for_picture,
    "iframe": _for_inline_frame,
    "script": _for_script,
    "select": _for_select,
    "textarea": _for_textarea,
}
