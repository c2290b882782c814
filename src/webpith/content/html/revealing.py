"""Tell what is only hidden for now: until a click, a scroll or the end of loading."""

import re
from functools import cached_property, lru_cache

from turbohtml import Element

from webpith.content.patterns import pattern
from webpith.content.strings import holds_any

from .tree import HEADINGS, children, class_of, has_fewer_children, names, opening, parent, previous_element

UNDISPLAYED_CLASSES = names("hidden d-none is-hidden tw-hidden u-hidden")

_WIDGET_WORDS = names(
    "accord collaps faq answer toggle spoiler expand more pane slide carousel swiper slick truncat full fade animat "
    "reveal transcript disclos"
)
_WIDGET_STEM = pattern(r"(?<![a-z])(?:tab(?!l)|less)|\bwow\b")
_SHOWN_ON_WIDE_SCREENS = pattern(r":(?:block|flex|inline|grid|table|contents)|\bd-(?:sm|md|lg|xl)-(?!none)|visible-")
_TOGGLE = "button, label, dt, [aria-expanded], [onclick], [role=button], a[href='#'], a[href^='javascript']"
_REVEALED_BY_SCRIPT = (
    "[hidden=until-found], [role=tabpanel], [role=region], [aria-labelledby], [data-state], [x-show], [x-cloak], "
    "[v-show], [v-cloak], [ng-show], [data-aos], [data-w-id], [data-framer-name], [data-tab], summary + div:last-child"
)
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "href")


class Revealing:
    """Answers for one page."""

    def __init__(self, body: Element) -> None:
        self._body = body

    def can_be_revealed(self, element: Element) -> bool:
        if element.matches(_REVEALED_BY_SCRIPT) or _SHOWN_ON_WIDE_SCREENS.search(class_of(element)):
            return True
        if is_widget(element) or ((name := element.attr("id")) and name in self._controlled):
            return True
        before, above = previous_element(element), parent(element)
        if before is None and above is not None and has_fewer_children(above, 4) and len(children(above)) == 1:
            before = previous_element(above)
        if before is None or element.tag == "span" or opening(before, 60)[:60] == opening(element, 60)[:60]:
            return False
        if before.matches(_TOGGLE) or (
            before.tag not in ("p", "pre") and not before.find("pre") and _is_control(before)
        ):
            return True
        # One of a row of like panels, of which a script shows one at a time.
        kind = class_of(element).partition(" ")[0]
        return bool(kind) and kind not in UNDISPLAYED_CLASSES and before.has_class(kind) and element.tag != "p"

    @cached_property
    def _controlled(self) -> set[str]:
        controls = self._body.select("[aria-controls], [data-target], [data-bs-target], a[href^='#']")
        values = (control.attr(name) or "" for control in controls for name in _CONTROLS)
        return {name.lstrip("#") for value in values for name in value.split()}

    @cached_property
    def _length(self) -> int:
        return sum(map(len, self._body.stripped_strings))

    def is_the_page(self, element: Element) -> bool:
        """Pages hide themselves until their scripts or fonts have loaded."""
        if element.tag == "main" or element.find("main") or (element.find("h1") and element.find("p")):
            return True
        if len(element.find_all(True, limit=8)) < 8:
            return False
        length = sum(map(len, element.stripped_strings))
        return length > 0.4 * self._length or (length > 3000 and element.find("nav") is None)


def is_widget(element: Element) -> bool:
    if names_a_widget(f"{class_of(element)} {element.attr('id') or ''} {element.attr('data-testid') or ''}"):
        return True
    above = parent(element)
    if above is None or element.tag in ("span", "p") or not (class_of(element) or element.attr("id")):
        return False
    return above.tag != "body" and has_fewer_children(above, 12) and names_a_widget(class_of(above))


@lru_cache(maxsize=1024)
def names_a_widget(name: str) -> bool:
    name = name.lower()
    return holds_any(name, _WIDGET_WORDS) or (
        holds_any(name, ("tab", "less", "wow")) and bool(_WIDGET_STEM.search(name))
    )


def _is_control(element: Element) -> bool:
    if len(text := opening(element, 301)) > 300:
        return False
    if text.endswith("?") and not element.matches(HEADINGS):
        return True
    return element.select_one(_TOGGLE) is not None or bool(re.search("question|toggle|trigger", class_of(element)))
