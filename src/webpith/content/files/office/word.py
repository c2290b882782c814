"""docx."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from .additions import Additions
from .package import Element, OfficeZip, add, attribute, child, is_true, tag, text_setter, without_fallbacks
from .runs import ALIGNMENTS, TICKED, UNTICKED, Paragraph, RunStyle, TextRun, restyle, restyled_text

_SPACES = {"tab": "\t", "br": "\n", "cr": "\n"}
_NOT_A_LINE = re.compile("heading|title|list ?(?:bullet|number)", re.I)
_LONGEST_CHAIN = 20


def prepare_word(package: OfficeZip, additions: Additions) -> None:
    main = package.first_related("", "officeDocument")
    styles = _Styles(package.tree(package.first_related(main, "styles")))
    body = package.tree(main)
    notes = [package.tree(package.first_related(main, kind)) for kind in ("footnotes", "endnotes")]
    for root in (body, *notes):
        _show_form_fields(root)
        restyle(styles.paragraphs(root), additions)
    references = {attribute(mark, "id"): mark for root in (body, *notes) for mark in root.iter("{*}commentReference")}
    for comment in package.tree(package.first_related(main, "comments")).iter("{*}comment"):
        mark = additions.comment(attribute(comment, "author"), restyled_text(styles.paragraphs(comment), additions))
        if (reference := references.get(attribute(comment, "id"))) is not None:
            text_setter(reference, "t")(mark)
    for name in (name for kind in ("header", "footer") for name in package.related(main, kind).values()):
        margin = without_fallbacks(package.tree(name))
        additions.headers_and_footers[restyled_text(styles.paragraphs(margin), additions)] = None
    additions.left_out["form control"] += sum(1 for _ in body.iter("{*}control"))
    additions.left_out["chart"] += package.charts_without_data()


def _show_form_fields(root: Element) -> None:
    for field in list(root.iter("{*}ffData")):
        if (box := child(field, "checkBox")) is not None:
            state = next((found for found in (child(box, "checked"), child(box, "default")) if found is not None), None)
            text = TICKED if _is_on(state) else UNTICKED
        elif (choices := child(field, "ddList")) is not None:
            entries = {str(index): attribute(entry, "val") for index, entry in enumerate(choices.iter("{*}listEntry"))}
            text = entries.get(attribute(child(choices, "result"), "val") or "0", "")
        else:
            continue
        for run in list(field.iterancestors("{*}r"))[:1]:
            run.addprevious(shown := add(run, "r"))
            text_setter(add(shown, "t"), "t")(f"{text} ")


class _Styles:
    """The document's named styles, which with a run's own properties decide how it looks."""

    def __init__(self, root: Element) -> None:
        # A fixed-width font for the whole document does not make it code, so the default style is passed over.
        self._styles = {
            attribute(style, "styleId"): style for style in root.iter("{*}style") if not attribute(style, "default")
        }
        self._chain = cache(self._read_chain)

    def paragraphs(self, root: Element) -> Iterator[Paragraph]:
        last = None
        for paragraph in root.iter("{*}p"):
            name = attribute(child(paragraph, "pPr/pStyle"), "val")
            is_line = child(paragraph, "pPr/numPr") is None and not _NOT_A_LINE.match(name)
            before = next(paragraph.itersiblings("{*}p", "{*}tbl", preceding=True), None)
            follows = is_line and last is not None and before is last
            runs = list(self._runs(paragraph, self._apply(RunStyle(), self._chain(name))))
            yield Paragraph(runs, follows, _indent((*self._chain(name), paragraph)))
            last = paragraph if is_line else None

    def _runs(self, parent: Element, around: RunStyle) -> Iterator[TextRun]:
        for element in parent:
            name = tag(element)
            if name == "r":
                named = self._chain(attribute(child(element, "rPr/rStyle"), "val"))
                yield from _texts(element, self._apply(around, (*named, element)))
            elif name not in ("pPr", "del", "moveFrom", "oMath", "oMathPara"):
                yield from self._runs(element, replace(around, is_link=True) if name == "hyperlink" else around)

    def _read_chain(self, name: str) -> tuple[Element, ...]:
        """A style, after those that it is based on."""
        chain: list[Element] = []
        while name in self._styles and len(chain) < _LONGEST_CHAIN:
            chain.append(self._styles[name])
            name = attribute(child(self._styles[name], "basedOn"), "val")
        return tuple(reversed(chain))

    @staticmethod
    def _apply(style: RunStyle, chain: tuple[Element, ...]) -> RunStyle:
        for setting in (setting for holder in chain for setting in holder.iterfind("{*}rPr/*")):
            name = tag(setting)
            if name == "rFonts" and (font := attribute(setting, "asciiTheme") or attribute(setting, "ascii")):
                style = replace(style, font=font)
            elif name == "vertAlign":
                style = replace(style, script=ALIGNMENTS.get(attribute(setting, "val"), ""))
            elif name == "position" and (rise := re.fullmatch(r"(-?)(?:[4-9]|[1-9]\d)", attribute(setting, "val"))):
                style = replace(style, script="_" if rise[1] else "^")  # moved by two points or more
            elif name == "vanish":
                style = replace(style, is_hidden=_is_on(setting))
        return style


def _indent(chain: tuple[Element, ...]) -> int:
    lengths = {"left": 0, "start": 0, "firstLine": 0, "hanging": 0}
    for setting in (setting for holder in chain for setting in holder.iterfind("{*}pPr/{*}ind")):
        lengths |= {name: int(value) for name in lengths if (value := attribute(setting, name)).isdecimal()}
    return (lengths["start"] or lengths["left"]) + lengths["firstLine"] - lengths["hanging"]


def _texts(run: Element, style: RunStyle) -> Iterator[TextRun]:
    for element in run:
        if tag(element) == "noBreakHyphen":  # the converter drops it
            text_setter(element, "t")("-")
        name = tag(element)
        if name == "t" or name in _SPACES:
            yield TextRun(_SPACES.get(name) or element.text or "", style, text_setter(element, "t"))
        elif name == "sym" and re.fullmatch("(?i)(?:F0|00)?[2-9A-F][0-9A-F]", code := attribute(element, "char")):
            yield TextRun(
                chr(int(code, 16)), replace(style, font=attribute(element, "font")), text_setter(element, "t")
            )


def _is_on(setting: Element | None) -> bool:
    return setting is not None and is_true(attribute(setting, "val") or "1")
