"""Find code that is laid out without a `<pre>`, as a table or as `<div>`s, and make it one."""

import re
from itertools import pairwise

from turbohtml import Element, Text

from webpith.content.html.styles import sets_fixed_width
from webpith.content.html.tree import (
    HEADINGS,
    Classes,
    children,
    class_of,
    has_fewer_children,
    ids_within,
    names,
    parent,
    targets,
)
from webpith.content.patterns import pattern

from .lines import change_of

NUMBER = pattern(r"[\d\s.:|]*")

_LINE_CLASSES = names(
    "cm-line CodeMirror-line view-line crayon-line urvanov-syntax-highlighter-line ace_line token-line "
    "react-code-line-contents react-code-line-contents-no-virtualization"
)
_BLOCK_CLASSES = names("fragment w3-code codeblock code-block literallayout LITERALLAYOUT fancyvrb lstlisting")
_EDITOR_GUTTERS = names(
    "CodeMirror-gutter-wrapper CodeMirror-gutters CodeMirror-measure cm-gutters ace_gutter react-line-numbers"
)
_CODE_CLASS = pattern(
    r"(?<!\S)(?:(?:[\w-]*[-_])?(?:code|code[-_]?(?:block|box|sample|snippet|example)|source-?code|highlight|snippet|"
    r"(?:program)?listing|verbatim|terminal|console|mono|monospace)|language-\w+|whitespace-pre(?:-wrap)?)(?!\S)",
    re.IGNORECASE,
)
_CODE_CLASS_HINTS = names("code Code highlight snippet listing verbatim terminal console mono language- space-pre")
_CODE_LINE = pattern(r"[;{}(\[\\]$|\w\(|=|^[$#>] |^[\w.\"-]+:(?: \S+)?$| --?[a-z]|^</?\w")
_INDENTED = pattern(r"[ \n]?\xa0[ \xa0]")
_OPENS_A_BLOCK = pattern(r"\S.{0,80}[:={(]\n(?:\t|  )")
_LINES_TABLE_CLASS = pattern(r"RktBlk|[Vv]erbatim|\bcode\b")
_PROSE_PARTS = f"pre, p, table, ul, ol, img, input, {HEADINGS}"
_GUTTER = pattern(r"line-?s?[-_]?n(?:o|um)|line_numbers|lntd|gutter|blob-num|ln-numbers|-nums", re.IGNORECASE)
_HOLDS_CODE = pattern(r"code|content")
_NUMBER_OR_SIGN = pattern(r"[\d\s.:|…]*+[-+−]?\s*")
_LINE_ID = pattern(r"L\d+")


def make_pre_elements(body: Element, classes: Classes, preformatted: list[Element]) -> None:
    """`preformatted` are the elements whose style suggests code."""
    for gutter in classes.select(_EDITOR_GUTTERS):
        gutter.extract()
    for holder in dict.fromkeys(parent(row) for row in classes.select(_LINE_CLASSES)):
        if holder is not None and holder.closest("pre") is None:
            (holder.closest(".CodeMirror-code") or holder).tag = "pre"
    for holder in dict.fromkeys(parent(row) for row in classes.select(("line", "code-line"))):
        if holder is not None and _is_run_of_lines(holder):
            holder.tag = "pre"
    for element in classes.select(_BLOCK_CLASSES):
        if element.matches("div, p") and not element.select_one("pre, table") and element.select_one("div.line, br"):
            _make_pre(element)
    indented: dict[Element | None, None] = {}
    for element in list(body.iter_elements(("table", "code", "tt", "xmp", "blockquote", "br"))):
        tag = element.tag
        if tag == "br":
            if type(after := element.next_sibling) is Text and _INDENTED.match(after.data):
                indented[element.closest("div, p, td, li, dd, blockquote")] = None
        elif tag == "table" and _is_table_of_lines(element):
            _make_pre(element)
        elif tag == "table":
            _replace_numbered_table(element)
        elif tag == "xmp" or (_is_laid_out_in_source(element) if tag == "blockquote" else _is_code_block(element)):
            _make_pre(element)
    named = classes.select(classes.containing(_CODE_CLASS_HINTS, _CODE_CLASS))
    for element in reversed([*named, *preformatted, *filter(None, indented)]):  # a block before its wrappers
        is_box = element.tag in ("div", "p", "blockquote") or (element.tag == "ol" and element.find("a") is None)
        if is_box and _holds_lines_of_code(element):
            _make_pre(element)


def _make_pre(element: Element) -> None:
    """`data-flowed` records that a browser may have collapsed the element's white space."""
    element.tag = "pre"
    element.attrs["data-flowed"] = ""


def counts_up(texts: list[str]) -> bool:
    words = " ".join(texts).split()
    return (
        len(words) > 1
        and all(word.isdecimal() and len(word) < 8 for word in words)
        and all(int(second) == int(first) + 1 for first, second in pairwise(words))
    )


def _is_run_of_lines(holder: Element) -> bool:
    """Verse is set in lines too, so something must say that these are code."""
    if holder.tag != "div" or holder.closest("pre, td") is not None or holder.select_one("pre, p") is not None:
        return False
    return any(re.search("code|highlight|syntax", class_of(box)) for box in (holder, parent(holder) or holder))


def _is_code_block(code: Element) -> bool:
    if "\n" not in code.text and code.select_one("br, div") is None:
        return False
    if code.closest("pre") is not None or code.find("pre") is not None:
        return False
    style = (code.attr("style") or "").replace(" ", "").lower()
    if re.search(r"white-space:pre|block|whitespace-pre|hljs", style + class_of(code)) or code.find("div"):
        return True
    above = parent(code)
    alone = above is not None and has_fewer_children(above, 4) and above.text.strip() == code.text.strip()
    if code.find("br") is not None:
        return alone or len(code.find_all("br", limit=2)) > 1
    return alone and above is not None and above.tag in ("div", "figure", "blockquote") and "\n" in code.text.strip()


def _is_laid_out_in_source(quote: Element) -> bool:
    """Indented lines under one that opens a block: a stylesheet that was not read must keep the white space."""
    if not _OPENS_A_BLOCK.match(text := quote.text) or quote.select_one(f"br, div, {_PROSE_PARTS}") is not None:
        return False
    return bool(class_of(quote)) and not re.search(r"[a-z]{2}[.?!](?:\s|$)", text)


def _holds_lines_of_code(box: Element) -> bool:
    """A class or a style suggests code. Prose and widgets bear such names too, so the lines must bear it out."""
    if box.select_one(_PROSE_PARTS) is not None or box.closest("pre") is not None:
        return False
    rows = [child for child in children(box) if child.tag in ("div", "li")]
    if any(row.find("div") is not None for row in rows):
        return False
    style = (box.attr("style") or "").lower()
    is_monospace = sets_fixed_width(style) or "mono" in class_of(box)
    if rows:
        lines = [row.text for row in rows]
    else:
        lines = box.to_text().split("\n") if box.find("br") is not None else box.text.split("\n")
    lines = [text for row in lines if (text := row.strip())]
    if len(lines) < 2:
        return False
    is_sure = box.matches("[data-lang], [data-language], [data-look=code]") or (
        is_monospace and "pre" in f"{style} {class_of(box)}"
    )
    likely = sum(_CODE_LINE.search(row[:300]) is not None for row in lines)
    return is_sure or likely >= (0.3 if is_monospace else 0.5) * len(lines)


def _is_table_of_lines(table: Element) -> bool:
    """One column, with a row for each line: its class says so, or the rows are indented and look like code."""
    if table.select_one("td + td, th, br, img, pre, li") is not None or table.closest("pre") is not None:
        return False
    lines = [cell.text for cell in table.select("td:not(:has(td))") if cell.text.strip()]
    if len(lines) < 2 or _LINES_TABLE_CLASS.search(class_of(table)):
        return len(lines) > 1
    likely = sum(_CODE_LINE.search(row[:300]) is not None for row in lines)
    is_set_as_code = len(table.select("td:has(tt, code)")) >= len(lines)
    return any(row.startswith("\xa0\xa0") for row in lines) and (is_set_as_code or 2 * likely > len(lines))


def _replace_numbered_table(table: Element) -> None:
    """A table of line numbers and code: either one row with all of them, or a row for each line."""
    first = table.select_one(":is(td, th):not(:only-child)")  # a row of one cell is the block's title
    if first is None or not _NUMBER_OR_SIGN.fullmatch(first.text) or table.find("table") is not None:
        return
    rows = [row for row in table.iter_elements("tr") if children(row)]
    wide = [cells for row in rows if len(cells := children(row)) > 1]
    if not wide or not all(_NUMBER_OR_SIGN.fullmatch(cells[0].text) for cells in wide):
        return
    is_named = any(map(_is_gutter, wide[0][:-1]))
    if len(wide) == 1 and wide[0][-1].find("pre") is not None:
        if is_named or first.find("pre") is not None or counts_up(list(first.stripped_strings)):
            for cell in wide[0][:-1]:
                cell.extract()
            for part in (table, *table.select("tbody, tr, td, th")):
                part.tag = "div"
    elif all(len(_code_cells(cells)) <= 2 for cells in wide) and _is_code_column(wide, is_named):
        _replace_rows(table, rows)


def _is_gutter(cell: Element) -> bool:
    return _GUTTER.search(class_of(cell)) is not None or cell.attr("data-line-number") is not None


def _code_cells(cells: list[Element]) -> list[Element]:
    """One, or two in a side-by-side diff."""
    return [cell for cell in cells[1:-1] if not _NUMBER_OR_SIGN.fullmatch(cell.text)] + cells[-1:]


def _is_code_column(rows: list[list[Element]], has_named_gutter: bool) -> bool:
    last = rows[0][-1]
    if has_named_gutter:
        return last.select_one("code, pre, div, span") is not None or bool(
            re.search("code|line|content", class_of(last))
        )
    is_code = all(cells[-1].find("pre") is not None or _HOLDS_CODE.search(class_of(cells[-1])) for cells in rows)
    return is_code and all(len(_code_cells(cells)) == 1 for cells in rows) and counts_up([c[0].text for c in rows])


def _replace_rows(table: Element, rows: list[Element]) -> None:
    """Each run of numbered rows becomes a block. A row of one cell, a title or a review's comment, stays outside."""
    parts = [Element("div", None, list(caption)) for caption in table.select("caption")]
    line_ids: dict[Element, list[str]] = {}
    for row in rows:
        cells = children(row)
        if len(cells) == 1:
            cells[0].tag = "div"
            parts.append(cells[0])
            continue
        if not parts or parts[-1] not in line_ids:
            parts.append(Element("div" if table.closest("pre") is not None else "pre", {"class": class_of(table)}))
        ids = [row.attr("id") or "", *ids_within(row)]
        lines = _lines_in(row, cells)
        parts[-1].extend([*targets(ids), *lines])
        line_ids.setdefault(parts[-1], []).extend([next(filter(_LINE_ID.fullmatch, ids), "")] * len(lines))
    for block, ids in line_ids.items():
        if any(ids):
            block.attrs["data-line-ids"] = ",".join(ids)
    table.clear()
    table.extend(parts)
    table.tag = "div"


def _lines_in(row: Element, cells: list[Element]) -> list[Element]:
    code = _code_cells(cells)
    if len(code) == 2 and (code[0].text.strip() == code[1].text.strip() or not code[1].text.strip()):
        del code[1]
    written = next((sign for cell in cells[:-1] if (sign := cell.text.strip()) in ("-", "+")), "")
    signs = ["-", "+"] if len(code) == 2 else [change_of(code[0]) or change_of(row) or written]
    lines = [Element("div", {"class": "line"}, list(cell)) for cell in code]
    for line, sign in zip(lines, signs, strict=True):
        if line.text.isspace():
            line.clear()
        elif (last := next(reversed(list(line)), None)) is not None and len(line) > 1 and last.text.isspace():
            last.extract()
        if sign:
            line.attrs["data-change"] = sign
    return lines
