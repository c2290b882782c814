"""Where a page's blocks begin and end: headings, fenced code, tables and the text between blank lines."""

import re
from typing import Literal

from msgspec import Struct

from webpith.content.patterns import pattern
from webpith.document import Document

from .escape import fence

# Only lines that can end a block are visited. The leading newline lets the engine skip quickly to each line.
_LINE = pattern(
    r"\n(?:(?P<blank>[ \t\r]*+(?=\n))"
    r"|(?P<heading> {0,3}#{1,6}[ \t][^\n]*)"
    r"|(?P<underline> {0,3}(?:={2,}+|-{2,}+)[ \t\r]*+(?=\n))"
    r"|(?P<fence>(?P<margin>(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+)(?P<marks>`{3,}+|~{3,}+)(?P<info>[^\n]*)))"
)
_FRONT_MATTER = pattern(r"\ufeff?---\r?\n[\w-]+:(?:.*\n){1,200}?---[ \t\r]*(?=\n)")
_TABLE_HEAD = pattern(r"(?:[^\n]*\|[^\n]*+)\n[ \t>]*+\|?[ :]*+-[-:| \t\r]*+\n")
_NOT_A_PARAGRAPH = pattern(r"\s{4}|\s*(?:[|><]|[-*+] |\d+[.)] )")
_UNBROKEN_LINES = pattern(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*+", re.MULTILINE)
_LIST_MARK = pattern(r"[^ \t>]")
_LONGEST_INFO = 40
_LONGEST_TABLE_HEAD = 2000


class Block(Struct, gc=False):
    """markdown[start:end] is whole lines, without the last one's newline."""

    kind: Literal["text", "heading", "code", "table"]
    start: int
    end: int
    body: int = 0
    """Where the code starts, after the opening fence; or the rows, after a table's header."""
    body_end: int = 0
    """Where the closing fence's line starts."""
    opener: str = ""
    """What must stand before a later part of this block: the opening fence, or the table's header."""
    closer: str = ""
    level: int = 0


def scan(document: Document) -> list[Block]:
    text = document.markdown
    if document.verbatim:
        return _scan_verbatim(document)
    blocks: list[Block] = []
    start = 0  # of the lines that belong to no block yet
    if front := _FRONT_MATTER.match(text):
        blocks.append(Block("text", 0, front.end()))
        start = front.end() + 1
    opened: re.Match[str] | None = None
    # With one newline put in front, a match starts at its line's own offset in `text`, and ends at the next line's.
    padded = "\n " + text[1:] + "\n" if text.startswith("\ufeff") else f"\n{text}\n"
    for line in _LINE.finditer(padded, start):
        kind = line.lastgroup
        at, after = line.span()
        if opened:
            if kind == "fence" and _closes(opened, line):
                blocks.append(_code(opened, at, after - 1))
            elif kind == "blank" and ">" in opened["margin"]:  # the quotation ended, and its code with it
                blocks.append(_code(opened, at - 1, at - 1))
            else:
                continue
            opened, start = None, after
            continue
        if kind == "fence" and line["marks"][0] == "`" and "`" in line["info"]:
            continue  # a code span
        if kind == "underline":
            if start < at and text.find("\n", start, at - 1) < 0 and not _NOT_A_PARAGRAPH.match(text, start):
                blocks.append(Block("heading", start, after - 1, level=1 if "=" in line[0] else 2))
                start = after
            continue
        if start < at:
            blocks.append(_text(text, start, at - 1))
        start = after
        if kind == "heading":
            blocks.append(Block("heading", at, after - 1, level=len(line[0].split(None, 1)[0])))
        elif kind == "fence":
            opened = line
    if opened:
        blocks.append(_code(opened, len(text), len(text)))
    elif start < len(text):
        blocks.append(_text(text, start, len(text)))
    return blocks


def _scan_verbatim(document: Document) -> list[Block]:
    def between(start: int, end: int) -> list[Block]:
        return [Block("text", *found.span()) for found in _UNBROKEN_LINES.finditer(document.markdown, start, end)]

    blocks: list[Block] = []
    start = 0
    for heading in document.headings:
        blocks += [*between(start, heading.start), Block("heading", heading.start, heading.end, level=heading.level)]
        start = heading.end
    return blocks + between(start, len(document.markdown))


def _closes(opened: re.Match[str], line: re.Match[str]) -> bool:
    margin, own = opened["margin"], line["margin"]
    return (
        line["marks"].startswith(opened["marks"])
        and not line["info"].strip()
        and not own.strip(" \t>")
        and own.count(">") == margin.count(">")
        and len(own) < len(margin) + 4
    )


def _code(opened: re.Match[str], body_end: int, end: int) -> Block:
    closer = _LIST_MARK.sub(" ", opened["margin"]) + opened["marks"]
    opener = f"{closer}{opened['info'][:_LONGEST_INFO].rstrip()}\n"
    return Block("code", opened.start(), end, min(opened.end(), end), body_end, opener, closer)


def _text(text: str, start: int, end: int) -> Block:
    if "|" in text[start : start + 40] and (
        head := _TABLE_HEAD.match(text, start, min(end, start + _LONGEST_TABLE_HEAD))
    ):
        return Block("table", start, end, head.end(), end, head[0])
    return Block("text", start, end)


def mend(block: Block, start: int, end: int, text: str) -> tuple[str, str]:
    """What must stand before and after text[start:end] so that its part of `block` reads on its own."""
    before = block.opener if block.body <= start < block.end and start > block.start else ""
    if block.closer and block.start < end <= block.body_end:
        return before, ("" if text[end - 1] == "\n" else "\n") + block.closer
    return before, ""


def break_before(text: str, start: int, limit: int) -> int:
    """The best place in (start, limit] to cut a block: after a line, else a sentence, else a word."""
    floor = start + (limit - start) // 3
    for marks in (("\n",), (". ", "? ", "! ", "。", "！", "？"), (" ", "，", "、", ",")):
        cut = max((at + len(mark) for mark in marks if (at := text.rfind(mark, floor, limit)) >= 0), default=0)
        if cut:
            return cut
    return limit


def fenced(code: str, language: str = "") -> str:
    marks = fence_for(code)
    return f"{marks}{language}\n{code}\n{marks}"


def fence_for(code: str) -> str:
    """A fence that nothing in `code` can close."""
    return fence(code, 3)
