"""A page as short lines: its text, with each control in its place as `[Sign in](button e7)` or `[a link](e8)`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from .tree import CONTROLS, FIELDS, Node, region_of

_LABEL_CHARS = 150
_LINE_CHARS = 500
_SHOWN_OPTIONS = 12
_STATES = ("checked", "pressed", "selected", "expanded", "disabled", "invalid")
_SENTENCE_END = re.compile(r"(?<=[.!?;]) |(?<=。)")
_ONE_LINE = {"paragraph", "heading", "row", "listitem", "term", "definition", "caption"}
_INLINE = {"text", "code", "emphasis", "strong", "time", "mark", "insertion", "deletion", "subscript", "superscript"}
_BLOCKS = {"list", "table", "form", "dialog", "alert", "article", "tabpanel", "iframe"}


class Line(Struct):
    region: str
    text: str = ""
    key: str = ""
    """The text without refs, which differ from one document to the next."""
    controls: list[Node] = []


def describe(node: Node) -> str:
    return _control(node, node.ref)


def outline(nodes: list[Node]) -> list[Line]:
    writer = _Writer()
    writer.write(nodes, "content", joined=False)
    return [line for line in writer.lines if line.text.strip("#| \xa0\u200b")]


def new_lines(before: Sequence[Line], after: Sequence[Line], *, bridge: int = 0) -> list[Line]:
    """Up to `bridge` old characters between two new lines count too: new rows often repeat a former row's cell."""
    left, found, between = Counter(line.key for line in before), list[Line](), list[Line]()
    for line in after:
        left[line.key] -= 1
        if left[line.key] >= 0:
            between.append(line)
            continue
        is_short = bool(found) and sum(len(old.key) for old in between) <= bridge
        found += [*between, line] if is_short else [line]
        between = []
    return found


def fit(lines: Sequence[Line], chars: int) -> list[Line]:
    """The lines that matter most, in the page's order: notices, then forms and headings, the content, and menus."""
    passes: list[tuple[Callable[[Line], bool], float]] = [  # each may fill the budget up to its share
        (lambda line: line.region == "notice", 0.6),
        (lambda line: line.region != "menu" and (line.text[0] == "#" or any(not c.url for c in line.controls)), 0.45),
        (lambda line: line.region != "menu", 0.85),
        (lambda line: line.region == "menu", 1),
        (lambda line: True, 1),
    ]
    chosen, used = set[int](), 0
    for belongs, share in passes:
        for index, line in enumerate(lines):
            if index not in chosen and belongs(line):
                if used + (size := min(len(line.text), _LINE_CHARS) + 1) > chars * share:
                    break
                chosen.add(index)
                used += size
    return [lines[index] for index in sorted(chosen)]


def shortened(text: str) -> str:
    return text if len(text) <= _LINE_CHARS else text[: _LINE_CHARS - 1] + "…"


class _Writer:
    """A paragraph, list item or table row is one line. Elsewhere each block and field starts one."""

    def __init__(self) -> None:
        self.lines = [Line("content")]

    def write(self, nodes: list[Node], outer: str, *, joined: bool) -> None:
        names = {node.name for node in nodes if node.role in CONTROLS}
        is_prose = any(node.role == "text" and node.text not in names for node in nodes)
        for node in nodes:
            region = region_of(node, outer)
            if node.is_control:
                if not joined and node.role in FIELDS and node.label:
                    self._break(region)
                self._add(region, describe(node), _control(node, ""), node)
                self.write([part for part in node.parts if part.role in CONTROLS and part.ref], region, joined=joined)
            elif (node.role in _INLINE or (node.role == "generic" and is_prose)) and not node.children:
                if node.text not in names:  # a label, which its field repeats
                    self._add_prose(region, node.text or node.name)
            elif node.role != "img" or node.children:
                self._write_block(node, region, joined=joined)

    def _write_block(self, node: Node, region: str, *, joined: bool) -> None:
        breaks = node.role in _BLOCKS or not (joined or node.role in _INLINE)
        if breaks:
            self._break(region)
        if node.role == "heading" and breaks:
            self._add(region, "#" * min(node.level or 2, 6))
        elif node.role in ("cell", "gridcell", "columnheader", "rowheader") and self.lines[-1].text:
            self._add(region, "|")
        if node.text or not node.children:
            self._add_prose(region, node.text or node.name)
        self.write(node.parts, region, joined=node.role in _ONE_LINE or (joined and not breaks))
        if breaks:
            self._break(region)

    def _break(self, region: str) -> None:
        if self.lines[-1].text:
            self.lines.append(Line(region))

    def _add_prose(self, region: str, text: str) -> None:
        """Text that is too long for one line goes on in the next."""
        for part in _SENTENCE_END.split(text) if len(text) > _LINE_CHARS else [text]:
            is_like_heading = part.startswith("#") and not self.lines[-1].text  # as a root's shell prompt is
            self._add(region, f"\\{part}" if is_like_heading else part)

    def _add(self, region: str, text: str, key: str = "", control: Node | None = None) -> None:
        if len(self.lines[-1].text) + len(text) > _LINE_CHARS:
            self._break(region)
        if text:
            line = self.lines[-1]
            line.region, line.text, line.key = region, f"{line.text} {text}".lstrip(), f"{line.key} {key or text}"
            line.controls += [control] if control else []


def _control(node: Node, ref: str) -> str:
    role = node.role if node.role in CONTROLS and node.role != "link" else ""
    facts = " ".join(filter(None, (role, ref, *(state for state in _STATES if getattr(node, state)))))
    label = node.label or node.url
    text = f"[{label if len(label) <= _LABEL_CHARS else label[:_LABEL_CHARS].rpartition(' ')[0] + '…'}]({facts})"
    options = [part for part in node.parts if part.role == "option" and not part.ref]
    value = ", ".join(option.name for option in options if option.selected) or node.text
    if node.role in FIELDS and value:
        text += f'="{value}"'
    if options:
        more = " | …" if len(options) > _SHOWN_OPTIONS else ""
        text += f" of {' | '.join(option.name for option in options[:_SHOWN_OPTIONS])}{more}"
    return text
