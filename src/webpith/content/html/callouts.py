"""Notes, tips and warnings as labelled quotes."""

import re
from functools import lru_cache
from typing import cast

from turbohtml import Element, Text

from webpith.content.patterns import pattern
from webpith.content.strings import holds_any

from .tree import HEADINGS, class_of, opening, parent

_KINDS = "note|tip|hint|info|important|warning|warn|caution|danger|attention|error|seealso|deprecated|success"
_FAMILY = pattern(
    r"admonition|callout|custom-block|markdown-alert|notecard|starlight-aside|information-macro|"
    r"(?:^| )(?:alert|notice|notices|hint|book-hint|message-box|aside|flash)(?:$|[ -])"
)
_FAMILY_HINTS = ("admon", "callout", "custom-b", "alert", "not", "aside", "macro", "hint", "message-box", "flash")
_KIND = pattern(rf"(?:^|[ _-])({_KINDS})(?:$|[ _])")
_PART = pattern(r"title|heading|header|label|icon|content|body|inner|text|indicator")
_BARE = pattern(rf"(?:(?:box|block|is)-)?({_KINDS})(?:-?(?:box|block))?")
_SEVERE = ("warning", "caution", "danger", "important", "deprecated")
_TITLE = f"[class*=title i]:not(:has(> div[class*=title i])), [class*=heading i], summary, {HEADINGS}"
_NAMES = {"seealso": "see also", "warn": "warning"}


def mark_callouts(body: Element) -> None:
    for box in body.select(":is(div, aside, section, details, blockquote, p)[class]"):
        kind = _kind(class_of(box))
        if (
            kind is None
            or not (text := opening(box, 300))
            or len(box.find_all(["p", "h1"], limit=40)) == 40
            or box.find("h1")
        ):
            continue
        if (
            (above := parent(box)) is not None
            and above.closest("[data-label]:is(blockquote)")
            and opening(above, 300) == text
        ):
            continue
        kind = kind or (box.attr("data-callout") or box.attr("data-type") or box.attr("type") or "").lower()
        _mark(box, _NAMES.get(kind, kind) if re.fullmatch(_KINDS, kind) else "", text)


@lru_cache(maxsize=4096)
def _kind(classes: str) -> str | None:
    """The kind of callout that these classes name, "" for one of no stated kind, None for no callout."""
    classes = classes[:300].lower()
    if holds_any(classes, _FAMILY_HINTS) and _FAMILY.search(classes):
        whole = [name for name in classes.split() if not _PART.search(name) or name.startswith("text-")]
        if not _FAMILY.search(" ".join(whole)):
            return None
        return match[1] if (match := _KIND.search(" ".join(whole))) else ""
    bare = _BARE.fullmatch(classes)
    return bare[1] if bare and bare[1] not in ("info", "error", "success", "deprecated") else None


def _mark(box: Element, kind: str, text: str) -> None:
    title = box.select_one(_TITLE)
    words = opening(title, 300) if title is not None else ""
    if title is not None and 0 < len(words) < 150 and text.startswith(words) and words != text:
        if title.select_one("p, div, code, a[href]") is None or title.matches(HEADINGS):
            title.wrap_children(Element("b"))
            if kind in _SEVERE and kind not in words.lower():
                cast("Element", title[0]).insert(0, Text(f"{kind.capitalize()}: "))
                kind = ""
        if title.matches(HEADINGS):
            title.tag = "p"  # the box's title is no section of the page
    else:
        words = ""
    said = kind in (words or text[:30]).lower() or (bool(words) and kind not in _SEVERE)
    box.tag = "blockquote"
    box.attrs["data-label"] = "" if said else kind.capitalize()
