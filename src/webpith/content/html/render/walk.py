"""The walk over the tree that markdown and plain text share."""

from collections.abc import Callable, Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from webpith.content.html.tree import names
from webpith.content.patterns import pattern

BLOCKS = names(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre search section summary table "
    "tbody td tfoot th thead tr ul"
)
MAX_NESTING = 32
"""Lists, quotes, tables and emphasis nested deeper than this keep their text and lose their markup."""

_PART_OF_A_WORD = names("b strong i em u sup sub font code mark abbr wbr br bdi tt var s ins del ruby rt rp rb math")
_WITHIN_A_NUMBER = names("sup sub wbr br mark font code tt math")
_SEAM = pattern(r"[^\W_A-Z][A-Z$€£]|[^\W\d_]{2}\d|[\d.,:!?)%][A-Z]|\d[$€£]|[A-Z]{3}[a-z]|\d[a-z]{3}")
# Word processors cut a line into such runs wherever it was edited, even within a number.
_EDITOR_RUN = "[lang], [style*=font-], [style*=mso-], .TextRun"
_NAME_AFTER_TYPE = "[class*=type i] + [class*=name i]"


class Walk:
    """Collects text in `parts` and calls `flush` at each block's edge. Plain wrappers cost no recursion."""

    def __init__(self, handlers: dict[str, Callable[[Element], None]]) -> None:
        self.parts: list[str] = []
        self.ids: list[str] = []
        """Fragment names met since the last block was written."""
        self._handlers = handlers
        self._nesting = 0

    def flush(self) -> None:
        raise NotImplementedError

    def walk(self, element: Element) -> None:
        if len(element) == 1 and type(only := element[0]) is Text and not (text := only.data).isspace():
            self.parts.append(text)  # as in most links, items and cells
        else:
            self.walk_nodes(iter(element))

    def walk_nodes(self, nodes: Iterator[Node]) -> None:
        parts = self.parts
        handlers = self._handlers if self._nesting < MAX_NESTING else {}
        self._nesting += 1
        stack: list[tuple[Iterator[Node], bool, str]] = []
        before = ""  # the tag of the sibling just before, where no text stands between
        while True:
            for node in nodes:
                if type(node) is Text:
                    text = node.data
                    if parts or not text.isspace():
                        parts.append(text)
                    before = ""
                elif type(node) is Element:
                    tag = node.tag
                    is_block = tag in BLOCKS
                    if parts:
                        if is_block:
                            self.flush()
                        elif before and tag not in _PART_OF_A_WORD and before not in _PART_OF_A_WORD:
                            self._part_neighbours(node)
                        elif before and before != tag and tag not in _WITHIN_A_NUMBER and _parts_numbers(node):
                            parts.append(" ")
                    if name := node.attr("id"):
                        self.ids.append(name)
                    before = tag
                    if handler := handlers.get(tag):
                        handler(node)
                    else:
                        stack.append((nodes, is_block, tag))
                        nodes, before = iter(node), ""
                        break
            else:
                if not stack:
                    break
                nodes, is_block, before = stack.pop()
                if is_block and parts:
                    self.flush()
        self._nesting -= 1

    def _part_neighbours(self, element: Element) -> None:
        """Stylesheets set `<span>Price</span><span>$5</span>` apart; without them it takes a space."""
        previous = element.previous_sibling
        left, right = previous.text[-2:] if previous is not None else "", next(element.strings, "")[:3]
        if right[:1].isdecimal() and _parts_numbers(element):
            self.parts.append(" ")
            return
        # A dot by itself is a highlighted token, as in `typing.Any`.
        if left in ("", ".", "::") or not right or left[-1].isspace() or right[0].isspace():
            return
        seams = (_SEAM.match(left[-1] + right), _SEAM.match(left + right[0]) if right[0].isdigit() else None)
        is_widget = element.tag in ("a", "button", "label", "time") and right[0].isalnum()
        is_apart = left[-1].isalnum() and (is_widget or element.matches("button > *"))
        if any(seams) or is_apart or (right[0].isalpha() and element.matches(_NAME_AFTER_TYPE)):
            self.parts.append(" ")


def _parts_numbers(element: Element) -> bool:
    """Whether it starts with a digit, the element before ends with one, and nothing says that they are one number."""
    if not next(element.strings, "")[:1].isdecimal():
        return False
    neighbours = (node for node in islice(element.previous_siblings, 3) if type(node) in (Element, Text) and node.text)
    previous = next(neighbours, None)  # past an icon or an empty separator
    if type(previous) is not Element or previous.tag in _WITHIN_A_NUMBER or not previous.text[-1].isdecimal():
        return False
    is_counter = len(previous.text) == len(element.text) == 1 and previous.tag == element.tag
    return not is_counter and not (previous.matches(_EDITOR_RUN) and element.matches(_EDITOR_RUN))
