"""xlsx. A sheet may be huge, so it is parsed only if a search of its bytes finds something to change."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from .additions import Additions
from .package import (
    Element,
    OfficeZip,
    add,
    attribute,
    child,
    is_true,
    relation_id,
    text_in,
    text_setter,
    without_fallbacks,
)
from .runs import ALIGNMENTS, Paragraph, RunStyle, TextRun, restyle, restyled_text
from .slides import drawn_paragraphs

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\b[^<>]*\bhidden=["'](?:1|true)""")
_HIDDEN_COLUMNS = re.compile(
    rb"""<(?:\w+:)?col\b(?=[^<>]*\bhidden=["'](?:1|true))(?=[^<>]*\bmin=.(\d+))[^<>]*\bmax=.(\d+)"""
)
_FORMULA_END = rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^<>]*/>)\s*+"
_WITHOUT_VALUE = re.compile(_FORMULA_END + rb"(?!<(?:\w+:)?v>[^<])")
_COMPUTED = re.compile(_FORMULA_END + rb"<(?:\w+:)?v>(?!0<)[^<]")
_OTHER_REASONS = re.compile(rb"hyperlink |HYPERLINK\(|vertAlign")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"\s*[,)]')
_LAST_COLUMN = 16384


def prepare_sheets(package: OfficeZip, additions: Additions) -> None:
    main = package.first_related("", "officeDocument")
    book, parts = package.tree(main), package.related(main, "worksheet")
    strings_part = package.first_related(main, "sharedStrings")
    if b"vertAlign" in package.parts.get(strings_part, b""):
        restyle(_rich_texts(package.tree(strings_part)), additions)
    # XlsxWriter stores 0 for every formula, and asks that they be computed when the file is opened.
    is_uncomputed = is_true(attribute(child(book, "calcPr"), "fullCalcOnLoad")) and not any(
        _COMPUTED.search(package.parts.get(part, b"")) for part in parts.values()
    )
    shown = []
    for entry in book.iter("{*}sheet"):
        name, part = entry.get("name", ""), parts.get(relation_id(entry), "")
        if entry.get("state", "visible") != "visible":
            additions.left_out["hidden sheet"] += 1
            continue
        shown.append(name)
        source = package.parts.get(part, b"")
        _count_left_out(source, additions)
        _gather_comments(package, part, name, additions)
        _gather_text_boxes(package, part, name, additions)
        has_formulas = re.search(_FORMULA_END, source) if is_uncomputed else _WITHOUT_VALUE.search(source)
        if has_formulas or _OTHER_REASONS.search(source):
            restyle(_rich_texts(package.tree(part)), additions)
            _show_formulas(package.tree(part), is_uncomputed, additions)
            _show_links(package, part, strings_part, additions)
    additions.left_out["chart"] += len(package.charts())
    additions.left_out["form control"] += sum("/ctrlProps/" in name for name in package.parts)
    additions.name_only_sheet(shown)


def _count_left_out(source: bytes, additions: Additions) -> None:
    additions.left_out["hidden row"] += len(_HIDDEN_ROW.findall(source))
    for first, last in _HIDDEN_COLUMNS.findall(source):
        if int(last) < _LAST_COLUMN:  # else it only hides the unused rest of the sheet
            additions.left_out["hidden column"] += int(last) - int(first) + 1


def _gather_comments(package: OfficeZip, part: str, sheet: str, additions: Additions) -> None:
    comments = package.tree(package.first_related(part, "comments"))
    authors = {str(index): author.text or "" for index, author in enumerate(comments.iter("{*}author"))}
    threaded = list(package.tree(package.first_related(part, "threadedComment")).iter("{*}threadedComment"))
    for comment in threaded:
        additions.comment("", text_in(comment, "text"), f"{sheet}!{comment.get('ref')}")
    for comment in comments.iter("{*}comment"):
        if not (author := authors.get(comment.get("authorId", ""), "")).startswith("tc="):  # a thread's copy
            additions.comment(author, text_in(comment, "t"), f"{sheet}!{comment.get('ref')}")


def _gather_text_boxes(package: OfficeZip, part: str, sheet: str, additions: Additions) -> None:
    for box in without_fallbacks(package.tree(package.first_related(part, "drawing"))).iter("{*}txBody"):
        if text := restyled_text(drawn_paragraphs(box), additions):
            additions.comment("", text, f"{sheet}, text box")


def _rich_texts(root: Element) -> Iterator[Paragraph]:
    for string in root.iter("{*}si", "{*}is"):
        runs = []
        for text in string.iterfind("{*}r/{*}t"):
            script = ALIGNMENTS.get(attribute(child(text.getparent(), "rPr/vertAlign"), "val"), "")
            runs.append(TextRun(text.text or "", RunStyle(script=script), text_setter(text, "t")))
        yield Paragraph(runs)


def _show_formulas(sheet: Element, is_uncomputed: bool, additions: Additions) -> None:
    """A formula without a stored value would look like an empty cell."""
    shared: dict[str, str] = {}
    for cell in sheet.iterfind(".//{*}c/{*}f/.."):
        formula, value = text_in(cell, "f"), text_in(cell, "v")
        group = attribute(child(cell, "f"), "si")
        if formula and group:
            shared[group] = f"{formula} of {cell.get('r')}, filled to here"
        is_stored = bool(value) or (cell.get("t") == "str" and child(cell, "v") is not None)
        if link := _LINK_FORMULA.match(formula):
            label = value if is_stored and not is_uncomputed else formula[link.end() :].strip(' ")')
            _set_text(cell, _link(label or link[1], link[1], additions))
        elif is_uncomputed or not is_stored:
            _set_text(cell, additions.code(f"={formula or shared.get(group, '')}", is_block=False))


def _show_links(package: OfficeZip, part: str, strings_part: str, additions: Additions) -> None:
    addresses, sheet = package.related(part, "hyperlink"), package.tree(part)
    links = {
        link.get("ref", "").partition(":")[0]: f"{addresses[relation_id(link)]}#{link.get('location', '')}".rstrip("#")
        for link in sheet.iter("{*}hyperlink")
        if relation_id(link) in addresses
    }
    if not links:
        return
    strings = {str(index): string for index, string in enumerate(package.tree(strings_part))}
    for cell in [cell for cell in sheet.iter("{*}c") if cell.get("r") in links]:
        address = links[cell.get("r", "")]
        string = strings.get(text_in(cell, "v")) if cell.get("t") == "s" else child(cell, "is")
        if string is not None or cell.get("t") == "str":
            _set_text(cell, _link(text_in(string, "t") or text_in(cell, "v"), address, additions))
        else:  # made text, a number would lose its format, and a date its meaning
            additions.comment("", f"Links to {address}", cell.get("r", ""))


def _link(text: str, address: str, additions: Additions) -> str:
    if not re.match("(?i)https?:|mailto:|ftp:", address):
        return f"{text} ({address})"
    return additions.markup("[") + text + additions.markup(f"]({quote(address, safe=':/?#@!$&*+,;=%')})")


def _set_text(cell: Element, text: str) -> None:
    cell[:] = []
    cell.set("t", "inlineStr")
    text_setter(add(add(cell, "is"), "t"), "t")(text)
