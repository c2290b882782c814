"""Pair each tab's label with its panel, so that all of them can be read in order."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from webpith.content.patterns import pattern

from .invisible import visible
from .tree import Classes, children, class_of, is_in_page, line, names, next_element, parent, previous_element

_MAX_TABS = 40
_MAX_SETS = 3000
_STRIP_CLASSES = names("nav-tabs nav-pills tabs tab tabnav-tabs tabber__tabs code-group__nav theme-code-group__ul")
_STRIP_CLASS = pattern(r"(?:^|[-_])tab(?:s|bed|ber)?[-_]*(?:nav|list|buttons|bar|headers?|links|titles|labels?)$")
_CONTROL = pattern(r"(?:copy|run|edit|reset|wrap|expand|download|share|try)\b", re.IGNORECASE)
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "href", "data-tab")
_TAB_SET = pattern(r"tab(?!le)|code-?group|console-block", re.IGNORECASE)
_LABEL_ATTRIBUTES = (
    "data-title",
    "data-label",
    "data-tab-name",
    "data-tab-title",
    "data-tabname",
    "label",
    "aria-label",
    "title",
)
_HIDDEN_PANEL = ":is(div, section):is([hidden], .hidden, [style*=none]):not([data-tab-set]):has(pre)"
_SELF_LABELLED = "[role=tabpanel], :is(div, section, article)[class*=tab i]:not([class*=table i]), code-tab, code-pane"


class Tab(NamedTuple):
    label: str
    panel: Element
    is_empty: bool = False
    """A script fills it when it is clicked."""


def find_tabs(body: Element, classes: Classes) -> list[list[Tab]]:
    """Find the page's tab sets, mark their panels and remove their strips of labels."""
    sets: list[list[Tab]] = []
    by_id: dict[str | None, Element] | None = None
    has_code = body.find("pre") is not None
    for labels in islice(_strips(body, classes, has_code), _MAX_SETS):
        if not 1 < len(labels) <= _MAX_TABS or not all(map(is_in_page, labels)):
            continue
        texts = [_text_of(label) for label in labels]
        if not all(0 < len(text) < 100 for text in texts):
            continue
        if by_id is None:
            by_id = {element.attr("id"): element for element in body.select("[id]")}
        if _are_filters(labels, by_id):
            for label in labels:
                label.extract()
            continue
        panels = _referenced(labels, by_id) or _interleaved(labels) or _in_order(labels) or _lazy(labels)
        is_unnamed = labels[0].tag == "button" and labels[0].closest("[role=tab], [class*=tab i]") is None
        if is_unnamed and not all(panel.tag == "pre" or panel.find("pre") for panel in panels):
            continue
        if panels and not any(panel.attr("data-tab-set") for panel in panels):
            _add(sets, [Tab(text, panel, _is_empty(panel)) for text, panel in zip(texts, panels, strict=True)])
            for label in labels:
                label.extract()
    if has_code or "tabber" in classes.names:
        for tabs in _self_labelled(body):
            _add(sets, tabs)
    return sets


def _add(sets: list[list[Tab]], tabs: list[Tab]) -> None:
    sets.append(tabs)
    for tab in tabs:
        tab.panel.attrs["data-tab-set"] = str(len(sets))


def _text_of(label: Element) -> str:
    text = visible(line(label))
    return text if re.search(r"\w", text) else visible(label.attr("aria-label") or label.attr("title") or "")


def _self_labelled(body: Element) -> Iterator[list[Tab]]:
    """Panels that carry their labels in an attribute, from which a script builds the strip."""
    groups: dict[object, list[Tab]] = {}
    for panel in body.select(_SELF_LABELLED):
        label = next((value for name in _LABEL_ATTRIBUTES if (value := panel.attr(name))), "")
        if 0 < len(label) < 100 and panel.attr("data-tab-set") is None:
            groups.setdefault(panel.parent, []).append(Tab(visible(label), panel))
    return (tabs for tabs in groups.values() if len(tabs) > 1)


def _strips(body: Element, classes: Classes, has_code: bool) -> Iterator[list[Element]]:
    groups: dict[object, list[Element]] = {}
    for label in body.select("[role=tab], label[for]"):
        holder = parent(label)
        if label.attr("role") == "tab":
            groups.setdefault(label.closest("[role=tablist]") or holder, []).append(label)
        elif holder is not None and _TAB_SET.search(f"{class_of(holder)} {class_of(label)}"):
            groups.setdefault(holder, []).append(label)
    yield from groups.values()
    for strip in classes.select((*_STRIP_CLASSES, *classes.containing(("tab",), _STRIP_CLASS))):
        items = [item for item in children(strip) if item.tag in ("li", "button", "a", "span", "label")]
        if not items and _STRIP_CLASSES.isdisjoint(class_of(strip).split()):  # "tabs" may hold the panels instead
            items = children(strip)
        if strip.select_one("[role=tab], pre, a[href]:not([href^='#'], [href^=javascript], [href=''])") is None:
            yield items
    if has_code:
        for row in dict.fromkeys(parent(button) for button in body.select("button + button")):
            buttons = [child for child in children(row) if child.tag == "button"] if row is not None else []
            # A block's own buttons are icons, or say what they do to it.
            if all(text and not _CONTROL.match(text) for text in map(line, buttons)):
                yield buttons
        for holder in dict.fromkeys(map(parent, body.select(_HIDDEN_PANEL))):
            yield _unnamed_strip(holder) if holder is not None else []


def _unnamed_strip(holder: Element) -> list[Element]:
    """Blocks of code of which some are hidden, after a row of as many short labels, are tabs whatever their classes."""
    parts = children(holder)
    panels = [part for part in parts if part.find("pre") is not None]
    if not panels or panels[0].attr("data-tab-set") is not None:
        return []
    strip = previous_element(panels[0]) or previous_element(holder)
    if strip is None or strip.tag not in ("div", "ul", "nav") or strip.select_one("pre, p, a[href*='/']") is not None:
        return []
    while len(labels := children(strip)) == 1:
        strip = labels[0]
    return labels if len(labels) == len(panels) else []


def _are_filters(labels: list[Element], by_id: dict[str | None, Element]) -> bool:
    """Tabs that all control one table only hide some of its rows, as in Javadoc's summaries."""
    controlled = {label.attr("aria-controls") for label in labels}
    panel = by_id.get(controlled.pop()) if len(controlled) == 1 else None
    return panel is not None and panel.select_one(":scope > :is(table, [class*=table])") is not None


def _referenced(labels: list[Element], by_id: dict[str | None, Element]) -> list[Element]:
    panels = []
    for label in labels:
        control = label.select_one("a, button") or label
        values = (element.attr(name) for element in (label, control) for name in _REFERENCES)
        panel = next((by_id[key] for value in values if value and (key := value.lstrip("#")) in by_id), None)
        if panel is None or panel is label or panel in label.ancestors or panel in panels:
            return []
        panels.append(panel)
    # Generators repeat ids from one set to the next; the panels of this set share a parent with its strip.
    near = list(islice(labels[0].ancestors, 6))
    return panels if any(above in near for above in islice(panels[0].ancestors, 4)) else []


def _interleaved(labels: list[Element]) -> list[Element]:
    panels = [after for label in labels if (after := next_element(label)) is not None]
    in_turn = len(panels) == len(labels) and not any(panel in labels or panel.tag == "input" for panel in panels)
    return panels if in_turn and all(panel.text.strip() for panel in panels) else []


def _in_order(labels: list[Element]) -> list[Element]:
    """The nearest run of as many siblings as there are labels, after the strip."""
    position: Element | None = labels[-1]
    for _ in range(5):
        if position is None or position.tag == "body":
            break
        following = (node for node in islice(position.next_siblings, 4 * _MAX_TABS) if type(node) is Element)
        run = [element for element in following if element.attr("role") == "tabpanel" or _holds_content(element)]
        if run:
            return _panels_among(run, len(labels))
        position = parent(position)
    return []


def _lazy(labels: list[Element]) -> list[Element]:
    """Only the selected tab has a panel, until another is clicked. The others get empty ones."""
    selected = [label for label in labels if label.attr("aria-selected") == "true"]
    strip = labels[0].closest("[role=tablist]")
    for above in islice(strip.ancestors, 3) if strip is not None and len(selected) == 1 else ():
        if len(panels := above.select("[role=tabpanel]")) == 1:
            return [panels[0] if label in selected else Element("div") for label in labels]
    return []


def _holds_content(element: Element) -> bool:
    return element.tag not in ("button", "input") and not _is_empty(element)


def _is_empty(element: Element) -> bool:
    return not any(element.stripped_strings) and element.select_one("img, iframe, video, audio, stand-in") is None


def _panels_among(run: list[Element], count: int) -> list[Element]:
    for _ in range(4):
        marked = [element for element in run if element.attr("role") == "tabpanel"]
        if len(marked) >= count:
            return marked[:count]
        kinds = {(element.tag, class_of(element).partition(" ")[0].partition("-")[0]) for element in run[:count]}
        if len(run) == count and len({tag for tag, _ in kinds}) == 1 and run[0].tag != "p":
            return run
        if len(run) > count and len(kinds) == 1 and _TAB_SET.search(class_of(run[0])):
            return run[:count]
        if not run:
            break
        run = [child for child in children(run[0]) if child.attr("role") == "tabpanel" or _holds_content(child)]
    return []


def label_panels(sets: list[list[Tab]]) -> list[str]:
    """Put each label before its panel, where that was kept. Return a note on tabs that came empty."""
    missing: list[str] = []
    for tabs in sets:
        kept = [tab for tab in tabs if is_in_page(tab.panel) and _holds_content(tab.panel)]
        for label, panel, _ in kept:
            if next(panel.stripped_strings, "") != label or panel.find("pre") is not None:
                heading = Element("p", None, [Element("b", None, [Text(label)])])
                if panel.tag == "pre":
                    panel.insert_before(heading)
                else:
                    panel.insert(0, heading)
            if panel.tag == "li" and (holder := parent(panel)) is not None:
                panel.tag = holder.tag = "div"
        if kept:
            missing += (tab.label for tab in tabs if tab.is_empty)
    if not missing:
        return []
    listed = ", ".join(list(dict.fromkeys(missing))[:8])
    return [f"These tabs are empty until they are clicked: {listed}. use_page (`webpith use`) can click them."]
