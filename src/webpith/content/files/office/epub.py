"""EPUB."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lxml import etree
from msgspec.structs import replace

from webpith.content.markdown.typography import Script

from .additions import Additions
from .package import Element, OfficeZip, tag, text_setter
from .runs import Paragraph, RunStyle, TextRun, restyle

_BLOCKS = ("p", "li", "td", "th", "dd", "dt", "h1", "h2", "h3", "h4", "h5", "h6")
_SCRIPTS: dict[str, Script] = {"sup": "^", "sub": "_"}
_CLASS_RULE = re.compile(r"\.([\w-]{1,80}+)\s*+\{([^{}]{0,2000}+)\}")
_FONT = re.compile(r"font-family:([^;]*)")
_KEEPS_SPACES = re.compile(r"white-space:\s*pre")
_LINE_END = re.compile(r"\A[ \t\r]*\n[ \t\r\n]*")
# LibreOffice moves text with `top`.
_RAISED = re.compile(r"vertical-align:\s*super|(?<![\w-])top:\s*-0?\.\d+em")
_LOWERED = re.compile(r"vertical-align:\s*sub|(?<![\w-])top:\s*0?\.\d+em")


def prepare_epub(package: OfficeZip, additions: Additions) -> None:
    sheets = (content.decode(errors="replace") for name, content in package.parts.items() if name.endswith(".css"))
    classes = {name: rule for sheet in sheets for name, rule in _CLASS_RULE.findall(sheet)}
    for name in package.parts:
        if name.endswith(("html", ".htm")):
            with suppress(etree.XMLSyntaxError):  # the converter is more lenient
                restyle(_paragraphs(package.tree(name), classes), additions)


def _paragraphs(root: Element, classes: dict[str, str]) -> Iterator[Paragraph]:
    for block in list(root.iter(*(f"{{*}}{name}" for name in _BLOCKS))):
        before = block.getprevious()
        follows = before is not None and tag(before) == tag(block) == "p"
        if not _KEEPS_SPACES.search(_rules(block, classes)):
            _drop_line_ends(block)
        yield Paragraph(list(_runs(block, RunStyle(), classes)), follows)


def _drop_line_ends(block: Element) -> None:
    """Those of the source at the start of the block or after a `br` are not seen, and must not get into code."""
    block.text = _LINE_END.sub("", block.text or "")
    for line_break in block.iterchildren("{*}br"):
        line_break.tail = _LINE_END.sub("", line_break.tail or "")


def _rules(element: Element, classes: dict[str, str]) -> str:
    return ";".join([*(classes.get(name, "") for name in element.get("class", "").split()), element.get("style", "")])


def _runs(element: Element, style: RunStyle, classes: dict[str, str]) -> Iterator[TextRun]:
    rules = _rules(element, classes)
    script: Script = "^" if _RAISED.search(rules) else "_" if _LOWERED.search(rules) else ""
    font = _FONT.search(rules)
    style = RunStyle(
        font[1] if font else style.font, _SCRIPTS.get(tag(element)) or script or style.script, is_link=style.is_link
    )
    if tag(element) == "a":  # raised, it is a footnote's mark
        style = replace(style, script="", is_link=True)
    if element.text:
        yield TextRun(element.text, style, partial(setattr, element, "text"))
    for inner in element:
        if tag(inner) == "br":
            yield TextRun("\n", style, text_setter(inner, "span"))
        elif tag(inner) not in (*_BLOCKS, "pre", "math") and isinstance(inner.tag, str):
            yield from _runs(inner, style, classes)
        if inner.tail:
            yield TextRun(inner.tail, style, partial(setattr, inner, "tail"))
