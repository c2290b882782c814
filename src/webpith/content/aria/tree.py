"""The tree as Playwright gives it, and what each node is to a user."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "slider"})
TOGGLES = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
CONTROLS = FIELDS | TOGGLES | {"button", "link", "tab", "menuitem", "option", "treeitem"}

MAX_DEPTH = 100
"""A much deeper tree is more than the DevTools protocol carries."""

_NOTICES = ("alert", "alertdialog", "dialog", "status")
_MENUS = ("banner", "navigation", "contentinfo", "complementary")


class Node(Struct):
    role: str = "text"
    name: str = ""
    ref: str = ""
    text: str = ""
    """Its only content; for a field, its value."""
    url: str = ""
    placeholder: str = ""
    cursor: str = ""
    level: int = 0
    checked: bool | str = False
    pressed: bool | str = False
    invalid: bool | str = False
    selected: bool = False
    expanded: bool = False
    disabled: bool = False
    children: "list[Node | str]" = []

    @property
    def is_control(self) -> bool:
        return self.role in CONTROLS or (self.cursor == "pointer" and not self._holds_controls)

    @property
    def _holds_controls(self) -> bool:
        return any(child.role in CONTROLS or child._holds_controls for child in self.parts)

    @property
    def parts(self) -> "list[Node]":
        """The children, with plain text as nodes too."""
        return [Node(text=child) if isinstance(child, str) else child for child in self.children]

    @property
    def label(self) -> str:
        """What a user would call it."""
        if self.role in FIELDS:
            shown = (part.label for part in self.parts if self.role == "combobox" and part.role != "option")
            return self.name or self.placeholder or next(filter(None, shown), "")
        return self.name or self.text or " ".join(filter(None, (part.label for part in self.parts)))


class Placed(NamedTuple):
    node: Node
    parent_ref: str
    """Of the nearest ancestor that has one."""
    region: str


def region_of(node: Node, outer: str) -> str:
    """`notice` in an alert or dialog, `menu` around the content, and else `main` or `content`."""
    if node.role in _NOTICES or outer == "notice":
        return "notice"
    if node.role == "main":
        return "main"
    return "menu" if node.role in _MENUS and outer != "main" else outer


def depth(nodes: list[Node]) -> int:
    return max((1 + depth(node.parts) for node in nodes), default=0)


def walk(nodes: list[Node], parent_ref: str = "", region: str = "content") -> Iterator[Placed]:
    """In the page's order. The text inside a control belongs to the control."""
    for node in nodes:
        here = region_of(node, region)
        yield Placed(node, parent_ref, here)
        for inner in walk(node.parts, node.ref or parent_ref, here):
            if not node.is_control or (inner.node.role in CONTROLS and inner.node.ref):
                yield inner
