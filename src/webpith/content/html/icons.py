"""What an icon that stands alone in a table cell says."""

import re

from turbohtml import Element

from webpith.content.patterns import pattern

from .invisible import visible
from .tree import line

_NAMING = ("class", "data-icon", "data-lucide", "data-feather", "data-testid", "icon", "name", "href", "xlink:href")
_SIGNS = (
    (pattern(r"\b(?:x|xmark|times|cross|close|cancel|remove|ban|no|not|false|unsupported|unchecked)\b"), "✗"),
    (pattern(r"\b(?:check|checkmark|checked|tick|done|ok|yes|true|supported)\b"), "✓"),
    (pattern(r"\b(?:minus|dash)\b"), "–"),
    (pattern(r"\b(?:warning|exclamation|alert|partial)\b"), "⚠"),
)
_ICON = (
    "i, svg, use, img:not([width='1'], [height='1']), a[title], [class*=icon i], [data-icon], [role=img], "
    "span:is(:empty[class], [aria-label], [title])"
)
# Class names for layout, in which "x", "no" and "not" say nothing.
_UTILITY = pattern(r"(?:space|gap|translate|overflow|inset|border|divide|scale)-[xy]\S*|\bno-\S+|not-(?:italic|prose)")
_BESIDE_A_SIGN = pattern(r"icon|green|red|small|circle|\d+x\d*|[\W\d_]")
_COLOUR = pattern(r"\b(?:green|red|yellow|orange|success|danger)\b")


def icon_in(cell: Element) -> str:
    """Its label, else the sign that its names stand for, else that there is one. "" for an empty cell."""
    icons = cell.select(_ICON)[:5]
    for icon in icons:
        title = icon.find("title")
        if label := icon.attr("aria-label") or icon.attr("title") or (line(title) if title is not None else ""):
            return visible(label)[:30]
    for elements in (icons, [cell]):
        said = " ".join(element.attr(name) or "" for element in elements for name in _NAMING)[:500]
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", _UTILITY.sub("", said)).lower()
        if sign := next((sign for names, sign in _SIGNS if names.search(words)), ""):
            return sign
        if any(element.matches("svg, i[class], img") for element in elements):
            colour = _COLOUR.search(words)
            return f"[{colour[0]} icon]" if colour else "[icon]"
    return ""


def sign_shown_by(image: Element, alt: str) -> str:
    """The sign or word for an image in a table cell whose file or alt text is only "tick", "no" or the like."""
    file_name = (image.attr("src") or "")[:300].partition("?")[0].rpartition("/")[2].rpartition(".")[0]
    by_name, by_alt = _sign_named(file_name), _sign_named(alt)
    if not (by_name or by_alt) or image.closest("td") is None:
        return ""
    return by_name if by_name and (len(alt) < 2 or by_alt == by_name) else alt  # a tick may be labelled "X"


def _sign_named(name: str) -> str:
    word = _BESIDE_A_SIGN.sub("", name.lower()) if len(name) < 40 else ""
    # An image named "x" may be a logo or a spacer.
    return next((sign for names, sign in _SIGNS if word != "x" and names.fullmatch(word)), "")
