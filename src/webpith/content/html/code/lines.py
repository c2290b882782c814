"""The text of a code block as it is displayed, with a sign before each added or deleted line."""

from itertools import groupby

from turbohtml import Element, Node, Text

from webpith.content.html.tree import Classes, class_of, names
from webpith.content.patterns import pattern

_LINES = (
    "span:is(.line, .code-line, .token-line, [data-line]:not(.linenos), [class*=codeLine_]), "
    ":is(pre, code) > span:is(.cl, .row, .block, [class$=-line], [class$=Line], [style*=':block'], [style*=': block'])"
)
_BREAK = "\x1e\n"
"""A line end that an element makes, as against one in the source."""
_BREAK_IN_SOURCE = pattern("(?:\n[ \t\xa0]*+)?\x1e\n(?:[ \t]*+\n)*+")
_STRAY_SPACE = pattern(r"(?m)^ (?=\S)")
_BREAKING = names("div p li tr pre")
_CHANGE_HINTS = ("del", "remov", "minus", "ins", "add", "plus")
_CHANGE = pattern(
    r"(?<![a-z])(?<!keyword-)(?:(del|deleted|deletion|removed?|minus)|ins|insert(?:ed|ion)?|add|added|addition|plus)(?![a-z])"
)
_STATES_CHANGE = ("data-line-type", "data-diff", "data-line-diff")

_Piece = tuple[str, str]
"""Text, and the `data-change` of the closest element around it that has one."""


def change_of(element: Element) -> str:
    """`-` or `+` if the element's classes or attributes say that it is deleted or added."""
    stated = [element.attr(name) or "" for name in _STATES_CHANGE]
    if found := _CHANGE.search(" ".join([class_of(element), *stated]).lower()):
        return "-" if found[1] else "+"
    return next((value for value in stated if value in ("-", "+")), "")


def mark_changes(body: Element, classes: Classes) -> None:
    """Set `data-change` within code: a tag's name for changed words, and a sign for what may be a changed line."""
    suspects = classes.containing(_CHANGE_HINTS, _CHANGE)
    stating = body.select(", ".join(f"[{name}]" for name in _STATES_CHANGE))
    for element in (*classes.select(suspects), *stating):
        if element.tag != "pre" and element.closest("pre") is not None and (sign := change_of(element)):
            element.attrs["data-change"] = sign
    for element in body.iter_elements(("del", "ins")):
        if element.closest("pre") is not None:
            element.attrs["data-change"] = element.tag


def displayed_text(pre: Element) -> tuple[str, bool]:
    """The text, and whether signs were added to make it a diff."""
    pieces = _pieces(pre)
    text = "".join([text for text, _ in pieces])
    text = text.replace(_BREAK, "\n") if pre.attr("data-flowed") is None else _as_flowed(text)
    if not any(change for _, change in pieces):
        return text, False
    rows = [signed for row in _rows(pieces) for signed in _signed(row)]
    margin = min((len(code) - len(code.lstrip()) for _, code in rows if code.strip()), default=0)
    if all(code.startswith(sign, margin) or code.strip() == sign for sign, code in rows if sign):
        return text, False  # the signs are part of the text already, or the classes were those of tokens
    return "\n".join((sign or " ") + code if sign or code[:2] not in ("", "@@") else code for sign, code in rows), True


def _as_flowed(text: str) -> str:
    """Drop the source's line ends beside a break and, where no-break spaces indent, a space that starts a line."""
    text = _BREAK_IN_SOURCE.sub("\n", text)
    return _STRAY_SPACE.sub("", text) if "\n\xa0\xa0" in text else text


def _pieces(pre: Element) -> list[_Piece]:
    """`<br>` and block elements end lines, as do line spans with no newline between them. Nested lists indent."""
    spans = pre.select(_LINES)
    unbroken = len(spans) > 1 and pre.find("br") is None and pre.text.strip().count("\n") < len(spans) // 2
    lines = set(spans) if unbroken else set()
    is_tree = pre.select_one(":scope > * + ul") is not None  # as JSON viewers lay values out
    pre.strip_tags(f"span:not({_LINES}, [data-change])")
    out: list[_Piece] = []
    # A node with its change and depth, and for a line that is to be closed, how many pieces there were before it.
    stack: list[tuple[Node, str, int, int]] = [(child, "", 0, -1) for child in reversed(list(pre))]
    while stack:
        node, change, depth, opened_at = stack.pop()
        is_at_start = not out or out[-1][0].endswith("\n")
        if opened_at >= 0:
            if len(out) == opened_at or not is_at_start:
                out.append((_BREAK, change if len(out) == opened_at else ""))
        elif type(node) is Text:
            if node.data and not (node.data.isspace() and "\n" in node.data and _is_between_blocks(node)):
                out.append(("  " * depth + node.data if is_at_start else node.data, change))
        elif type(node) is Element:
            own = node.attr("data-change")
            change = own if own and change not in ("-", "+") else change
            if node.tag == "br":
                out.append((_BREAK, ""))
            elif node.tag in _BREAKING or node in lines:
                if not is_at_start:
                    out.append((_BREAK, ""))
                if len(node) or node.tag != "div" or "line" in class_of(node) or not class_of(node):
                    stack.append((node, change, depth, len(out)))
            depth += is_tree and node.tag == "ul"
            stack.extend((child, change, depth, -1) for child in reversed(list(node)))
    return out


def _is_between_blocks(node: Text) -> bool:
    sides = (node.previous_sibling, node.next_sibling)
    return any(type(side) is Element and side.tag in ("div", "li", "tr", "td", "tbody", "ol") for side in sides)


def _rows(pieces: list[_Piece]) -> list[list[_Piece]]:
    rows: list[list[_Piece]] = [[]]
    for text, change in pieces:
        first, *rest = text.replace(_BREAK, "\n").split("\n")
        rows[-1].append((first, change))
        rows += ([(part, change if part else "")] for part in rest)
    return rows


def _signed(row: list[_Piece]) -> list[tuple[str, str]]:
    """The row with its sign, if any. One in which only some words were deleted gives its old and its new form."""
    code = "".join(text for text, _ in row)
    changes = [change for change, _ in groupby(change for text, change in row if text.strip())] or [row[-1][1]]
    if changes in (["-"], ["del"]):
        return [("-", code)]
    if "del" in changes:
        old, new = ("".join(text for text, change in row if change != absent) for absent in ("ins", "del"))
        return [("-", old), ("+", new)]
    return [("+" if changes == ["+"] or "ins" in changes else "", code)]
