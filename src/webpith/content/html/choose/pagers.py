"""Remove a manual's bars of "Previous", "Top" and "Next", which old generators set amid the text with no name."""

from itertools import islice, takewhile

from turbohtml import Element, Node

from webpith.content.html.render.walk import BLOCKS
from webpith.content.html.tree import ids_within, is_in_page, names, targets

_UPWARD = names("top up contents home") | {"table of contents"}
_LABELS = _UPWARD | names("prev previous back next forward index < > << >> ?")
_TRIM = "[]|·• \xa0\r\n\t"
_MOST_NODES = 30


def remove_pagers(content: Element) -> None:
    for link in list(content.iter_elements("a")):
        if _label(link) in _UPWARD and is_in_page(link) and _is_pager(bar := _line_around(link)):
            for node in bar:
                ids = [node.attr("id") or node.attr("name") or "", *ids_within(node)] if type(node) is Element else []
                node.replace_with(*targets(ids))


def _label(node: Node) -> str:
    text = node.text
    if not text and type(node) is Element and (image := node.find("img")) is not None:
        text = image.attr("alt") or ""
    return text.strip(_TRIM).lower()


def _line_around(link: Element) -> list[Node]:
    """The link and what stands beside it, or the cells of its row if it has a cell to itself."""
    cell = link.parent
    is_cell = type(cell) is Element and cell.tag == "td" and len(cell) < 4 and _label(cell) == _label(link)
    middle = cell if cell is not None and is_cell else link

    def is_in_line(node: Node) -> bool:
        return is_cell or type(node) is not Element or not (node.tag in BLOCKS or node.tag == "br")

    sides = (middle.previous_siblings, middle.next_siblings)
    return [middle, *(node for side in sides for node in takewhile(is_in_line, islice(side, _MOST_NODES)))]


def _is_pager(bar: list[Node]) -> bool:
    """Methods are called `top` and `next` too, but are set as code or parted by commas."""
    labels = [label for node in bar if (label := _label(node))]
    others = [label for label in labels if label not in _LABELS]
    if len(labels) < 2 or 4 * len(others) > len(labels) or any(len(label) > 20 for label in others):
        return False
    elements = [node for node in bar if type(node) is Element]
    return not any(element.closest("code, pre, tt") or element.select_one("code, tt") for element in elements)
