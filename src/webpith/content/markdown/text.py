"""Markdown as plain text, with its code left as it is."""

import re

from webpith.content.patterns import pattern

from .code import split_code, split_fences
from .links import drop_links

_TABLE_RULE = pattern(r"(?=.*\|)(?=.*-)[ |:-]+")
_CLOSING_FENCE = pattern(r"[ \t>]*(?:`{3,}|~{3,})\s*")
_EMPHASISED = r"(?:[^*~\\\n]|\\.|~(?!~)|\*(?!\*)[^*\n]{1,200}\*)"
_HELD = "\ue000"


def plain_text(markdown: str) -> str:
    """The words alone: no markup, no addresses, no images."""
    prose: list[str] = []
    held: list[str] = []  # code waits here, behind a placeholder, since emphasis may run around it
    for part, is_block in split_fences(drop_links(markdown, keep_image_text=False)):
        for piece, is_code in [(part, True)] if is_block else split_code(part):
            if is_code:
                prose.append(f"{_HELD}{len(held)}{_HELD}")
                held.append(_bare_code(piece, is_block))
            else:
                prose.append(piece.replace(_HELD, f"{_HELD}{_HELD}"))
    bare = _without_markup("".join(prose))
    text = re.sub(rf"{_HELD}(\d*){_HELD}", lambda match: held[int(match[1])] if match[1] else _HELD, bare)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _without_markup(prose: str) -> str:
    lines = []
    for row in prose.split("\n"):
        if _TABLE_RULE.fullmatch(row) or re.fullmatch(r" *([-=*_])(?: *\1){2,}\s*", row):
            continue
        row = re.sub(r"^(?: {0,3}> ?)*(?:#{1,6} +)?", "", row)
        if row.startswith("|"):
            row = "\t".join(cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip()[1:].removesuffix("|")))
        lines.append(row.replace("<br>", " "))
    text = re.sub(r"<((?:https?|mailto):[^<>\s]+)>", r"\1", "\n".join(lines))
    # Between letters or digits, as in 2*3*4, a single star is far more often a sign than emphasis.
    for mark in (r"\*\*", r"(?:(?<![A-Za-z0-9])\*|\*(?![A-Za-z0-9]))", "~~"):
        text = re.sub(rf"(?<![\\*]){mark}(?=\S)({_EMPHASISED}{{1,500}}?)(?<=\S){mark}", r"\1", text)
    text = re.sub(r"(?<![\w\\])_(?=[^\s_])([^_\n]{1,500})(?<=[^\s\\])_(?!\w)", r"\1", text)
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)


def _bare_code(code: str, is_block: bool) -> str:
    if not is_block:
        inner = code.strip("`")
        return inner[1:-1] if inner.startswith(" ") and inner.endswith(" ") and inner.strip() else inner
    opening, _, rest = code.partition("\n")
    body, _, closing = rest.rpartition("\n")
    margin = len(re.split("[`~]", opening)[0])
    lines = body if _CLOSING_FENCE.fullmatch(closing) else rest
    return re.sub(rf"(?m)^[ >]{{0,{margin}}}", "", lines) if margin else lines
