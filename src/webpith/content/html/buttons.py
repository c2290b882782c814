"""Tell the buttons that only act from those that say something: a question, a field's name, a status."""

import re

from turbohtml import Element, Text

from webpith.content.patterns import pattern

from .tree import HEADINGS, class_of, opening

_COPY = pattern(r"copy|clipboard", re.IGNORECASE)
_TOGGLES = pattern(
    r"(?:show|hide|see|view|read|load|expand|collapse|open|close|toggle|more|less|menu)\b", re.IGNORECASE
)
_SAYS_SOMETHING = (
    "[aria-expanded]:not([aria-haspopup]), [class*=accordion], [class*=collapsible], td *, form:has(label) *"
)


def remove_controls(body: Element) -> None:
    """Remove the buttons that only copy the page's text or change its display."""
    for button in body.select("button, clipboard-copy, [role=button][class*=copy i]"):
        text = opening(button, 100)
        said = f"{text or button.attr('title')} {class_of(button)} {button.tag}"
        copies_or_closes = text in ("×", "✕") or (len(text) < 25 and _COPY.search(said))
        is_toggle = _TOGGLES.match(text) or not any(map(str.isalnum, text))
        if copies_or_closes or (is_toggle and not _is_part_of_text(button, text)):
            button.extract()


def remove_commands(body: Element) -> int:
    """Remove the buttons that only act, such as "Reply". Returns the number of their words, each label counted once."""
    labels = set()
    for button in body.select("button"):
        text = opening(button, 100)
        is_composed = len(list(button.stripped_strings)) > 1 or button.select_one("code, strong, b, p") is not None
        if not (is_composed or text.endswith("?") or button.matches(_SAYS_SOMETHING) or _is_part_of_text(button, text)):
            labels.add(text)
            button.extract()
    return sum(len(label.split()) for label in labels)


def _is_part_of_text(button: Element, text: str) -> bool:
    if len(text) > 30 or button.closest(f"{HEADINGS}, dt, summary, th") or button.select_one(f"{HEADINGS}, img[alt]"):
        return True
    sides = (button.previous_sibling, button.next_sibling)
    return any(type(side) is Text and len(side.data.strip()) > 2 for side in sides)
