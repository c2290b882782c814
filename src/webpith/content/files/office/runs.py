"""Put into a paragraph's text what only its formatting says. Each format hands its paragraphs over as runs."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import groupby

from msgspec import Struct

from webpith.content.markdown.typography import Script, is_fixed_width, with_script
from webpith.content.strings import without_surrogates

from .additions import Additions

TICKED, UNTICKED = "☒", "☐"
ALIGNMENTS: dict[str, Script] = {"superscript": "^", "subscript": "_"}

_INDENT = "    "
# These fonts draw other signs in place of Latin letters: 5 μm is stored as 5 mm.
_SYMBOL_FONTS = {
    "wingdings": ("oq¨xýþûü", "☐☐☐☒☒☑✗✓"),
    "wingdings 2": ("£OPQRST", "☐✗✓☒☑☒☒"),
    "symbol": (
        "abcdefghiklmnopqrstuwxyzDFGLPQSWXY£³´¸¹»¥®±°·",
        "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ≤≥×÷≠≈∞→±°•",
    ),
}
_SYMBOLS = {
    font: {ord(letter) + shift: sign for letter, sign in zip(*pairs, strict=True) for shift in (0, 0xF000)}
    for font, pairs in _SYMBOL_FONTS.items()
}


class RunStyle(Struct, frozen=True):
    font: str = ""
    script: Script = ""
    is_hidden: bool = False
    is_link: bool = False

    @property
    def is_code(self) -> bool:
        return is_fixed_width(self.font)


class TextRun(Struct):
    """Text of one style, and the way to change it in the file."""

    text: str
    style: RunStyle
    write: Callable[[str], None]

    def replace(self, text: str) -> None:
        self.text = text
        self.write(text)


class Paragraph(Struct):
    runs: list[TextRun]
    follows: bool = False
    """It may be the next line of the paragraph before it: they are neighbours, and no headings or numbered items."""
    indent: float = 0
    """Of its first line, in any unit."""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


def restyle(paragraphs: Iterable[Paragraph], additions: Additions) -> None:
    listing: list[Paragraph] = []
    for paragraph in paragraphs:
        _keep_what_is_seen(paragraph, additions)
        words = [run.style for run in paragraph.runs if run.text.strip()]
        is_code = all(style.is_code and not style.script and not style.is_link for style in words)
        if listing and not (is_code and paragraph.follows):
            _mark_listing(listing, additions)
            listing = []
        if is_code and (words or listing):
            listing.append(paragraph)
        else:
            _mark_spans(paragraph.runs, additions)
    if listing:
        _mark_listing(listing, additions)


def restyled_text(paragraphs: Iterable[Paragraph], additions: Additions) -> str:
    """On one line, for text that the converter leaves out: a comment, a header."""
    restyle(paragraphs := list(paragraphs), additions)
    return without_surrogates(" ".join(word for paragraph in paragraphs for word in paragraph.text.split()))


def _keep_what_is_seen(paragraph: Paragraph, additions: Additions) -> None:
    for run in paragraph.runs:
        if run.style.is_hidden:
            additions.left_out["hidden word"] += len(run.text.split())
            run.replace("")
        elif signs := _SYMBOLS.get(run.style.font.lower()):
            run.replace(run.text.translate(signs))
    paragraph.runs = [run for run in paragraph.runs if run.text]


def _mark_listing(paragraphs: list[Paragraph], additions: Additions) -> None:
    indents = sorted({paragraph.indent for paragraph in paragraphs if paragraph.text.strip()})
    code = "\n".join(
        (_INDENT * bisect_left(indents, paragraph.indent) + line).rstrip()
        for paragraph in paragraphs
        for line in paragraph.text.replace("\xa0", " ").split("\n")
    ).strip("\n")
    _replace_all([run for paragraph in paragraphs for run in paragraph.runs], additions.code(code, is_block=True))


def _mark_spans(runs: list[TextRun], additions: Additions) -> None:
    groups = [
        list(group)
        for _, group in groupby(runs, lambda run: (run.style.script or run.style.is_code, run.style.is_link))
    ]
    texts = ["", *("".join(run.text for run in group) for group in groups), ""]
    for group, before, text, after in zip(groups, texts, texts[1:], texts[2:], strict=False):
        style = group[0].style
        if not (inner := text.strip()):
            continue
        if style.script and len(groups) > 1:
            marked = with_script(inner, style.script, before, "" if text[-1].isspace() else after)
            marked = marked.replace(style.script, additions.markup(style.script), 1)
        else:
            marked = additions.code(inner, is_block=False) if style.is_code else inner
        if marked != inner:
            _replace_all(group, text.replace(inner, marked, 1))


def _replace_all(runs: list[TextRun], text: str) -> None:
    first = next(run for run in runs if run.text.strip())
    for run in runs:
        run.replace(text if run is first else "")
