"""Markdown within a line: emphasis, code, links, images, formulas and footnote markers."""

import re
from collections.abc import Callable

from turbohtml import Element, Text

from webpith.content.html.icons import sign_shown_by
from webpith.content.html.invisible import visible
from webpith.content.html.links import Addresses
from webpith.content.html.raised import SCRIPTS, script_text
from webpith.content.html.tree import HEADINGS, characters_around, class_of, ids_within, line, previous_element
from webpith.content.markdown import escape
from webpith.content.markdown.escape import BOLD, BREAK, HELD, ITALIC, LINK, STRUCK
from webpith.content.markdown.typography import script_marks
from webpith.content.patterns import pattern
from webpith.content.strings import squeeze

from .walk import Walk

_ANY_BLOCK = f"div, p, li, pre, table, figure, section, article, {HEADINGS}"
_MARKS = {"b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC, "del": STRUCK, "s": STRUCK, "strike": STRUCK}
_IMAGE_FILE = pattern(r"\.(?:jpe?g|png|gif|webp|avif|svg)$", re.IGNORECASE)
_EMOJI = pattern("emoji|smil|emoticon")
_MARKUP_IN_ALT = pattern(r"[\[\]\\`*]|<(?=\w)")
_UNMARKED = {"^": pattern(r"(?:e|\(.*\))?"), "_": pattern(r"\W*|.{20,}")}  # endings, asides and small print
_SHOWS_ITS_VALUE = (
    ":not([type]), [type=text], [type=email], [type=url], [type=number], [type=tel], [type=date], label ~ [type=submit]"
)
_UNSEEN_FRAME = "[width='0'], [width='1'], [height='0'], [height='1'], [hidden], [data-look], [style*='display:none']"
_ADVERT = pattern(r"doubleclick|googlesyndication|googletagmanager|adsystem|/ads?/|/recaptcha/|/plugins/|/widgets/")
_MAX_ICON = 32


def _is_avatar(classes: str, address: str) -> bool:
    return "avatar" in classes or "gravatar.com/" in address or "/avatars/" in address


class InlineMarkdown(Walk):
    """Adds markup to `parts` as the control characters of `escape`, so that each line is escaped once, whole."""

    def __init__(self, addresses: Addresses, handlers: dict[str, Callable[[Element], None]]) -> None:
        super().__init__(
            handlers
            | dict.fromkeys(_MARKS, self._emphasis)
            | dict.fromkeys(("code", "kbd", "tt", "samp"), self.code)
            | dict.fromkeys(("iframe", "video", "audio", "embed", "object"), self._embedded)
            | {"a": self._link, "img": self._image, "br": self._break, "math": self._formula, "q": self._quotation}
            | {"sup": self._superscript, "sub": self._script, "input": self._input, "rt": self._reading}
            | {"cite": self._citation, "stand-in": self._stand_in}
        )
        self.held: list[str] = []
        self.blocks_written = 0
        self.in_one_line = False
        """Inside a heading or a table cell, where blocks become line breaks."""
        self.open_marks = ""
        self.card: tuple[str, bool] | None = None
        """The address of a link around blocks, and whether a heading among them will carry it."""
        self._addresses = addresses
        self._images: set[str] = set()

    def hold(self, markdown: str) -> None:
        self.parts.append(HELD)
        self.held.append(markdown)

    def _break(self, _: Element) -> None:
        self.parts.append(BREAK)

    def _inside(self, element: Element, mark: str) -> str | None:
        """Walk the element and take its text back out of `parts`; None if blocks were written meanwhile."""
        start, written, marks = len(self.parts), self.blocks_written, self.open_marks
        self.open_marks += mark
        self.walk(element)
        self.open_marks = marks
        if written != self.blocks_written:
            return None
        text = "".join(self.parts[start:])
        del self.parts[start:]
        return text

    def _wrap(self, text: str, opening: str, core: str, closing: str) -> None:
        """Markup must touch the words, so the spaces at either end go outside it."""
        if text[0].isspace() or text[-1].isspace():
            opening = text[: len(text) - len(text.lstrip())] + opening
            closing += text[len(text.rstrip()) :]
        self.parts.append(opening + core + closing)

    def _emphasis(self, element: Element) -> None:
        self.emphasise(element, _MARKS[element.tag])

    def emphasise(self, element: Element, mark: str) -> None:
        if mark in self.open_marks:
            self.walk(element)
            return
        text = self._inside(element, mark)
        if not text:
            return
        if BREAK in text:
            lines = [re.sub(r"\S(?:.*\S)?", rf"{mark}\g<0>{mark}", row, flags=re.DOTALL) for row in text.split(BREAK)]
            self.parts.append(BREAK.join(lines))
        elif mark == ITALIC and text.strip() == HELD:  # slanting a code span says nothing
            self.parts.append(text)
        elif (core := text.strip()) and (
            mark == STRUCK or len(core) > 2 or HELD in core or any(map(str.isalnum, core))
        ):
            self._wrap(text, mark, core, mark)
        else:
            self.parts.append(text)

    def code(self, element: Element) -> None:
        inner = element.select_one("a[href], [id], br, pre, kbd, math, del, s, strike") if len(element) else None
        if inner is not None and element.select_one("del, s, strike") is not None:
            for run in [node for node in element.descendants if type(node) is Text]:
                run.wrap(Element("code"))
            self.walk(element)
            return
        if inner is not None and element.select_one("pre, br, kbd, math") is not None:
            self.walk(element)
            return
        text = element.text
        if not (code := squeeze(text)):
            self.parts.append(text)
            return
        span = escape.code_span(code)
        if inner is not None:
            self.ids += ids_within(element)
            if LINK not in self.open_marks and line(inner) == code and (address := self._away(inner)):
                span = f"[{span}]({escape.destination(address)})"
        if self.parts and self.parts[-1] == HELD and self.held[-1].endswith("`") and not text[0].isspace():
            before = self.held[-1]
            is_one_name = len(before) < 200 and before.count("`") == 2 == span.count("`") and span[0] == "`"
            if is_one_name and previous_element(element) and not (before[-2].isalnum() and code[0].isalnum()):
                span = self.held.pop()[:-1] + span[1:]  # as in <code>run</code><code>()</code>
                self.parts.pop()
            else:
                self.parts.append(" ")
        self._wrap(text, "", HELD, "")
        self.held.append(span)

    def _away(self, link: Element) -> str:
        href = link.attr("href")
        return self._addresses.away(href) if href else ""

    def _link(self, link: Element) -> None:
        if name := link.attr("name"):
            self.ids.append(name)
        address = self._away(link)
        if not address or LINK in self.open_marks or self.card:
            self.walk(link)
        elif not self.in_one_line and link.select_one(_ANY_BLOCK) is not None and link.text.strip():
            self.flush()
            self.card = address, link.select_one(HEADINGS) is not None
            self.walk(link)
            self.flush()
            self.card = None
        else:
            held, was_in_one_line, self.in_one_line = len(self.held), self.in_one_line, True
            text = self._inside(link, LINK) or ""
            self.in_one_line = was_in_one_line
            core = text.strip()
            if not core or (core == HELD and self.held[-1].startswith("![") and _IMAGE_FILE.search(address)):
                self.parts.append(text)
            elif len(self.held) == held and core.rstrip("/") in (address.rstrip("/"), address.removeprefix("mailto:")):
                self._wrap(text, "", HELD, "")
                self.held.append(f"<{core}>")
            else:
                self._wrap(text, LINK, escape.link_text(core.replace(BREAK, " ")), HELD)
                self.held.append(f"]({escape.destination(address)})")

    def _image(self, image: Element) -> None:
        alt = squeeze(visible((image.attr("alt") or "")[:500]))
        if _EMOJI.search(classes := class_of(image)):
            self.parts.append(alt)
            return
        if sign := sign_shown_by(image, alt):
            self.parts.append(f" {sign} ")
            return
        sizes = [
            int(size) for name in ("width", "height") if (size := image.attr(name) or "").isdecimal() and len(size) < 6
        ]
        if sizes and (max(sizes) <= 2 or (max(sizes) <= _MAX_ICON and not alt)):
            return
        address = self._addresses.image(image)
        # Sliders and themes repeat a picture; in a table, the same one says something each time.
        if (address in self._images and image.closest("td") is None) or _is_avatar(classes, address):
            return
        if address:
            self._images.add(address)
        label = _MARKUP_IN_ALT.sub(lambda sign: "\\" + sign[0], alt)
        if address:
            self.hold(f"![{label}]({escape.destination(address)})")
        elif alt:
            self.hold(f"[Image: {label}]")

    def _embedded(self, element: Element) -> None:
        source = element.select_one("source[src]") or element
        address = self._addresses.resolve(source.attr("data-src") or source.attr("src") or source.attr("data") or "")
        title = squeeze(visible(element.attr("title") or ""))[:200]
        is_seen = not element.matches(_UNSEEN_FRAME) and not _ADVERT.search(address)
        if address.startswith("http") and is_seen and LINK not in self.open_marks:
            kind = element.tag.title() if element.tag in ("video", "audio") else "Embedded page"
            self.parts.append(f" {LINK}{escape.link_text(title or kind)}{HELD} ")
            self.held.append(f"]({escape.destination(address)})")
        if element.tag in ("object", "embed"):
            self.walk(element)

    def _stand_in(self, element: Element) -> None:
        self.parts.append(f" {squeeze(visible(element.attr('data-text') or ''))} ")

    def _formula(self, math: Element) -> None:
        if not (tex := math.text.strip()):
            return
        # A comment in TeX runs to the end of its line.
        tex = squeeze(re.sub(r"(?<!\\)%.*\n", " ", tex) if "%" in tex else tex)
        if math.attr("display") != "block":
            self.hold(f"${tex}$")
        elif self.in_one_line or self.open_marks:
            self.hold(f"$${tex}$$")
        else:
            pending, self.ids = self.ids, []
            if "".join(self.parts).strip():
                self.ids = pending.copy()
            self.flush()
            self.ids = pending
            self.hold(f"$${tex}$$")
            self.flush()

    def _quotation(self, element: Element) -> None:
        self.parts.append("“")
        self.walk(element)
        self.parts.append("”")

    def _citation(self, element: Element) -> None:
        """Forums open a quote with `<cite>Ann wrote:</cite>`, on a line of its own."""
        self.walk(element)
        if element.closest("blockquote") is not None and element.text.rstrip().endswith(":"):
            self.parts.append(BREAK)

    def _superscript(self, element: Element) -> None:
        if label := element.attr("data-footnote-label"):
            self.ids += ids_within(element)
            self.hold(f"[^{label}]")
        else:
            self._script(element)

    def _script(self, element: Element) -> None:
        text, script = element.text, SCRIPTS[element.tag]
        if text.isdecimal() and element.find(True) is None:
            self.hold(script_text(element))
            return
        text, after = squeeze(text), characters_around(element)[1]
        opening, closing = ("", "") if _UNMARKED[script].fullmatch(text) else script_marks(text, script, after)
        if opening:
            self.hold(opening)
        self.walk(element)
        if closing:
            self.parts.append(closing)

    def _reading(self, element: Element) -> None:
        self.parts.append(f"({line(element)})")

    def _input(self, element: Element) -> None:
        if element.matches(":is(li, td) [type=checkbox]:is([disabled], .task-list *), td > [type=checkbox]:only-child"):
            self.hold("[ ]" if element.attr("checked") is None else "[x]")
            self.parts.append(" ")
        elif (value := element.attr("value")) and element.matches(_SHOWS_ITS_VALUE):
            self.parts.append(f" [{squeeze(visible(value[:500]))}] ")
        elif (hint := element.attr("placeholder")) and element.matches(_SHOWS_ITS_VALUE):
            self.parts.append(f" [Placeholder: {squeeze(visible(hint[:500]))}] ")
        elif element.attr("type") != "hidden":  # the field stands between its label and its error
            self.parts.append(" ")
