"""Markdown blocks: paragraphs, headings, code, lists, quotes and definitions."""

import re
from collections.abc import Callable
from contextlib import suppress

from turbohtml import Element, Text

from webpith.content.html.links import Addresses
from webpith.content.html.tree import HEADINGS, children, ids_within, line
from webpith.content.markdown import escape
from webpith.content.markdown.escape import BOLD, BREAK, HELD, LINK
from webpith.document import Anchor

from .inline import InlineMarkdown
from .writer import Writer

_SIGNATURE = ".sig, .sig-object, .code-header, :has(> .descname, > .sig-name)"


def code_of(pre: Element) -> str:
    """The block's lines, without blank ones at either end."""
    code = pre.text.replace("\xa0", " ").replace("\r\n", "\n").rstrip()
    return code[code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1 :]


class BlockMarkdown(InlineMarkdown):
    """Writes each block as it is finished, and remembers where its fragments land."""

    def __init__(self, addresses: Addresses, handlers: dict[str, Callable[[Element], None]]) -> None:
        handlers = handlers | {
            "pre": self._code_block, "ul": self._list, "ol": self._list, "menu": self._list, "li": self._stray_item,
            "blockquote": self._quote, "dl": self._definitions, "dt": self._term, "summary": self._term,
            "details": self._details, "hr": self._rule, "footnote": self._footnote,
        }  # fmt: skip
        super().__init__(addresses, handlers | dict.fromkeys(HEADINGS.split(", "), self._heading))
        self.out = Writer()
        self._ends: dict[str, int] = {}
        self._rule_due = False
        self._step = ""
        """The number of a list item that begins with a heading."""

    def anchors(self) -> list[Anchor]:
        starts = self.out.starts
        # GitHub prefixes the ids of user content, and its scripts strip the prefix from fragments.
        return [
            Anchor(alias, start, self._ends.get(name, 0))
            for name, start in starts.items()
            for alias in (
                (name, name[13:]) if name.startswith("user-content-") and name[13:] not in starts else (name,)
            )
            if alias and alias.isprintable()
        ]

    def flush(self) -> None:
        if self.in_one_line:
            self.parts.append(BREAK)
            return
        text = "".join(self.parts)
        self.parts.clear()
        self.blocks_written += 1
        if text and not text.isspace():
            if self.card and not self.card[1] and text.replace(HELD, "").strip():
                text = self._as_card_link(text)
            self._write(escape.paragraph(text, self.held, "\n"))
            self.held.clear()

    def _as_card_link(self, text: str) -> str:
        address, self.card = self.card[0] if self.card else "", None
        self.held.append(f"]({escape.destination(address)})")
        return LINK + escape.link_text(text.replace(BREAK, " ").strip()) + HELD

    def _write(self, block: str) -> None:
        if self._rule_due:
            self._rule_due = False
            if self.out.size and not self.out.is_nested and not block.startswith(("#", "[^")):
                self.out.write("---", ())
        self.out.write(block, self.ids)
        self.ids.clear()

    def _one_line(self, element: Element, line_break: str, marks: str = "") -> str:
        """The element's content as finished markdown on one line. Call between blocks."""
        outer, self.in_one_line = self.open_marks, True
        self.open_marks += marks
        self.walk(element)
        self.open_marks, self.in_one_line = outer, False
        text = "".join(self.parts)
        if self.card and element.tag[0] == "h" and text.strip():
            text = self._as_card_link(text)
        markdown = escape.paragraph(text, self.held, line_break)
        self.parts.clear()
        self.held.clear()
        return markdown

    def _as_plain_block(self, element: Element) -> None:
        self.walk(element)
        self.flush()

    def _heading(self, heading: Element) -> None:
        if self.in_one_line:
            return self._as_plain_block(heading)
        text = self._signature(heading) if heading.has_class("code-header") else self._one_line(heading, " ", BOLD)
        if text:
            text = re.sub(r"(?<= )#+$", r"\\\g<0>", text) if text[-1] == "#" else text
            self._write(f"{'#' * int(heading.tag[1])} {self._step}{text}")
            self._step = ""
        return None

    def _signature(self, element: Element) -> str:
        """As one code span a signature needs no escapes, and can be searched for."""
        self.ids += ids_within(element)
        for boundary in element.select("br, div, dd"):
            boundary.insert_before(Text(" "))
        return escape.code_span(text) if (text := line(element)) else ""

    def _code_block(self, pre: Element) -> None:
        self.ids += ids_within(pre)
        if not (code := code_of(pre)):
            return
        if self.in_one_line:
            for row in code.split("\n", 200):
                self.hold(escape.code_span(" ".join(row.split())) if row.strip() else "")
                self.parts.append(BREAK)
            return
        self.blocks_written += 1
        fence = escape.fence(code, 3)
        self._write(f"{fence}{pre.attr('data-language') or ''}\n{code}\n{fence}")
        if (line_ids := pre.attr("data-line-ids")) and not self.out.is_nested:
            start = self.out.size - len(f"{code}\n{fence}")
            skipped = pre.text.count("\n", 0, len(pre.text) - len(pre.text.lstrip()))
            for name, row in zip(line_ids.split(",")[skipped:], code.split("\n"), strict=False):
                self.out.starts[name] = start
                start += len(row) + 1

    def _rule(self, _: Element) -> None:
        self._rule_due = not self.in_one_line

    def _contain(self, element: Element, marker: str, margin: str, label: str = "") -> None:
        """Write the element's blocks as a list item, a quote or a footnote."""
        if self.in_one_line:
            start = len(self.parts)
            self._as_plain_block(element)
            if marker != "> " and (text := "".join(self.parts[start:]).lstrip()):
                self.parts[start:] = [marker + text]
            return
        saved = self.out.enter(marker, margin)
        if label:
            self._write(f"**{label}**")
        self._as_plain_block(element)
        self.out.leave(saved)
        return

    def _list(self, element: Element) -> None:
        numbered = element.tag == "ol"
        step = -1 if element.attr("reversed") is not None else 1
        number = _integer(element.attr("start"), 1 if step > 0 else len(children(element)))
        # Only a list that starts at 1 may follow a paragraph with no blank line.
        if self.out.is_nested and number == 1 and element.select_one(":scope > li[value]") is None:
            self.out.tight = self.out.tight or element.closest("li") is not None
        has_headings = not self.out.is_nested and element.select_one(HEADINGS) is not None
        size, margin = self.out.size, ""
        for node in element:
            if type(node) is Text and node.data.isspace():
                continue
            if type(node) is not Element or node.tag != "li":
                is_sublist = type(node) is Element and node.tag in ("ul", "ol")
                saved = self.out.enter(margin if is_sublist else "", margin if is_sublist else "")
                self.out.tight = self.out.tight or (is_sublist and bool(margin))
                self.walk_nodes(iter([node]))
                self.flush()
                self.out.leave(saved)
                continue
            if name := node.attr("id"):
                self.ids.append(name)
            number = _integer(node.attr("value"), number) if numbered else number
            marker = f"{max(number, 0)}. " if numbered else "- "
            number += step
            if has_headings and (heading := node.select_one(HEADINGS)) is not None:
                # Cards, posts and steps: a heading must start its line to be one.
                self._step = marker if numbered and line(node).startswith(line(heading)) else ""
                self._as_plain_block(node)
                continue
            self.out.tight = self.out.tight or (self.out.size != size and not has_headings)
            margin = " " * len(marker)
            self._contain(node, marker, margin)
        self.out.tight = False

    def _stray_item(self, item: Element) -> None:
        self._contain(item, "- ", "  ")

    def _quote(self, quote: Element) -> None:
        label = quote.attr("data-label") or ""
        is_indentation = quote.attr("data-label") is not None or (
            len(quote) < 4 and quote.select_one(":scope > div > *")
        )
        is_indentation = is_indentation or (len(quote) < 4 and _holds_only_code(quote))
        # Quote signs on every line would spoil code for copying.
        if (is_indentation and quote.select_one("pre, th") is not None) or quote.select_one("h1, h2, dt[id]"):
            self._contain(quote, "", "", label)
        else:
            self._contain(quote, "> ", "> ", label)

    def _footnote(self, note: Element) -> None:
        self.flush()
        self._contain(note, f"[^{note.attr('data-footnote')}]: ", "    ")

    def _definitions(self, element: Element) -> None:
        terms: list[str] = []
        described = False
        # A `<div>` may wrap each group of terms and descriptions.
        groups = (
            list(node) if type(node) is Element and node.tag == "div" and not node.attr("id") else [node]
            for node in element
        )
        for node in (node for group in groups for node in group):
            if type(node) is Element and node.tag == "dt":
                if described:
                    self._close(terms)
                terms += [node.attr("id") or "", *ids_within(node)]
                described = False
            elif type(node) is Element:
                described = True
            elif not self.parts and node.text.isspace():
                continue
            self.walk_nodes(iter([node]))
        self.flush()
        self._close(terms)

    def _close(self, terms: list[str]) -> None:
        for name in terms:
            if name in self.out.starts:
                self._ends.setdefault(name, self.out.size)
        terms.clear()

    def _details(self, details: Element) -> None:
        summary = details.select_one(":scope > summary")
        terms = ids_within(summary) if summary is not None and summary.select_one(".code-header") else []
        self._as_plain_block(details)
        self._close(terms)

    def _term(self, term: Element) -> None:
        if not self.in_one_line and term.matches(_SIGNATURE):
            if signature := self._signature(term):
                self._write(signature)
            return
        if term.select_one(f"code, b, strong, div, p, {HEADINGS}") is None and term.attr("class") != "toc":
            self.emphasise(term, BOLD)
        else:
            self.walk(term)
        self.flush()


def _holds_only_code(quote: Element) -> bool:
    pre = quote.find("pre")
    return pre is not None and pre.text.strip() == quote.text.strip()


def _integer(value: str | None, default: int) -> int:
    if value:
        with suppress(ValueError):
            return int(value[:9])
    return default
