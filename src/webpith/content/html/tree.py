"""Questions about the parsed tree that several steps ask."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import cast

from turbohtml import Element, Node, Text

from webpith.content.patterns import pattern
from webpith.content.strings import squeeze

HEADINGS = "h1, h2, h3, h4, h5, h6"

_MAX_CLASS_CHARACTERS = 2_000_000
_MAX_SELECTORS = 100
_PLAIN_NAME = pattern(r"[A-Za-z_][\w-]*", re.ASCII)
_BOILERPLATE = (
    "noscript, nav, footer, aside, dialog, button, label, header:not(main *, article *), :is(div, section):is("
    "[class*=cookie i], [class*=consent i], [class*=onetrust i], [class*=footer i], [role=navigation], [role$=dialog], "
    "[id*=cookie i], [id*=consent i], [id*=onetrust i], [id*=footer i])"
)


class Classes:
    """The class names that a page uses, so that no step walks the tree for markup that is not there."""

    def __init__(self, root: Element) -> None:
        self._root = root
        values = set(cast("list[str]", root.xpath(".//@class")))
        self.names = frozenset(" ".join(values)[:_MAX_CLASS_CHARACTERS].split())
        self._joined = f" {' '.join(self.names)} "

    def containing(self, hints: Iterable[str], wanted: re.Pattern[str]) -> list[str]:
        """The names in which `wanted` is found. For speed, only those that hold one of the `hints` are tried."""
        joined, found = self._joined, []
        for hint in hints:
            end = 0
            while (position := joined.find(hint, end)) >= 0:
                end = joined.find(" ", position)
                found.append(joined[joined.rfind(" ", 0, position) + 1 : end])
        return sorted(name for name in found if len(name) < 80 and wanted.search(name))[:_MAX_SELECTORS]

    def select(self, names: Iterable[str]) -> list[Element]:
        """Every element that has one of the classes, in page order."""
        present = [name for name in self.names.intersection(names) if _PLAIN_NAME.fullmatch(name)]
        return self._root.select(",".join(f".{name}" for name in present)) if present else []


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def by_tag(root: Node, tags: tuple[str, ...]) -> dict[str, list[Element]]:
    """The elements of each of these tags, found in one pass."""
    found: dict[str, list[Element]] = {tag: [] for tag in tags}
    for element in root.iter_elements(tags):
        found[element.tag].append(element)
    return found


def class_of(element: Element) -> str:
    return element.attr("class") or ""


def line(node: Node) -> str:
    """The node's text on one line."""
    return squeeze(node.text)


def children(node: Node) -> list[Element]:
    return [child for child in node if type(child) is Element]


def has_fewer_children(node: Node, than: int) -> bool:
    """`len(node)` counts them all, which would be slow if done for each child of a wide node."""
    first = next(node.descendants, None)
    return first is None or next(islice(first.next_siblings, than - 2, None), None) is None


def opening(node: Node, length: int) -> str:
    """The start of the node's text on one line: all of it, if that is shorter than `length`."""
    pieces = []
    for piece in node.strings:
        pieces.append(piece[: len(piece) - len(piece.lstrip()) + length] if len(piece) > 10 * length else piece)
        if (length := length - len(piece.strip())) <= 0:
            break
    return squeeze("".join(pieces))


def parent(node: Node) -> Element | None:
    above = node.parent
    return above if type(above) is Element else None


def next_element(node: Node) -> Element | None:
    """The next sibling element, unless text stands between."""
    return _first_element(node.next_siblings)


def previous_element(node: Node) -> Element | None:
    """The previous sibling element, unless text stands between."""
    return _first_element(node.previous_siblings)


def _first_element(siblings: Iterable[Node]) -> Element | None:
    for sibling in siblings:
        if type(sibling) is Element:
            return sibling
        if type(sibling) is Text and sibling.data.strip():
            break
    return None


def characters_around(node: Node) -> tuple[str, str]:
    """The last two characters of the sibling before, and the first of the one after."""
    before, after = node.previous_sibling, node.next_sibling
    return before.text[-2:] if before is not None else "", after.text[:1] if after is not None else ""


def is_in_page(node: Node) -> bool:
    element = node if type(node) is Element else parent(node)
    return element is not None and element.closest("body") is not None


def ids_within(element: Element) -> list[str]:
    """The fragment names of the element's descendants."""
    return [target.attr("id") or target.attr("name") or "" for target in element.select("[id], a[name]")]


def targets(ids: Iterable[str]) -> list[Node]:
    """Empty elements on which these fragments can still land."""
    return [Element("a", {"id": name}) for name in ids if name]


def prose_length(body: Element, enough: int) -> int:
    """How many characters stand outside links and page boilerplate; counting stops at `enough`."""
    length = 0
    for paragraph in body.iter_elements(("p", "pre")):
        length += len(paragraph.text.strip())
        if length > 2 * enough + 500:
            return enough
    length = 0
    stack: list[Node] = [body]
    while stack and length < enough:
        for node in stack.pop():
            if type(node) is Text:
                length += len(node.data.strip())
            elif type(node) is Element and not _is_boilerplate(node):
                stack.append(node)
    return min(length, enough)


def _is_boilerplate(element: Element) -> bool:
    return element.tag == "a" or (element.matches(_BOILERPLATE) and element.select_one("h1, main") is None)


def prose_beside(node: Node) -> list[Node]:
    """The paragraphs or runs of text just before and after, looking one level up if there are none."""
    for start in (node, parent(node) or node):
        found: list[Node] = []
        for side in (start.previous_siblings, start.next_siblings):
            prose = (one for one in islice(side, 8) if type(one) is Text or (type(one) is Element and one.tag == "p"))
            found += islice((one for one in prose if len(one.text.strip()) > 20), 1)
        if found:
            break
    return found
