"""What goes into an Office file's markdown besides what the converter makes of it."""

import re
from collections import Counter
from html import escape

from webpith.content.html import fragment_markdown
from webpith.content.markdown.blocks import fenced
from webpith.content.markdown.code import split_code, split_fences
from webpith.content.markdown.escape import code_span
from webpith.content.strings import without_surrogates
from webpith.document import Anchor, Document
from webpith.printable import counted, one_line

# Unicode's noncharacters are meant for this: no document has them, and the converter passes them through.
_PLACEHOLDER = re.compile("\ufdd0([0-9]{1,9})\ufdd1")
_TARGET = re.compile(r'(?<!\\)<a id="([^"<>]*)"></a>')
_LIST_OR_QUOTE = re.compile(r"(?:[ >]|[-*+] |\d+[.)] )*+")
# Highlighted code often starts with a bold or italic word, whose run then holds the whole block.
_EMPHASISED_PLACEHOLDER = re.compile(f"^({_LIST_OR_QUOTE.pattern})(\\*{{1,3}})(\ufdd0[0-9]+\ufdd1)\\2$")


class Additions:
    """Markdown that waits behind placeholders in the file, text that goes after it, and counts of what is left out."""

    def __init__(self) -> None:
        self._opening = ""
        self.headers_and_footers: dict[str, None] = {}
        """Their texts, once each."""
        self.left_out: Counter[str] = Counter()
        self._comments: list[str] = []
        self._held: list[tuple[str, str]] = []

    def markup(self, markdown: str) -> str:
        """A placeholder for text that the converter must not escape."""
        return self._hold("markup", markdown)

    def code(self, code: str, *, is_block: bool) -> str:
        return self._hold("block" if is_block else "span", code)

    def comment(self, author: str, text: str, place: str = "") -> str:
        """Returns a mark to put where the comment stands, if `place` does not say."""
        number = len(self._comments) + 1
        about = ", ".join(filter(None, (one_line(author), place)))
        self._comments.append(f"Comment {number}{about and f' ({about})'}: {text}")
        return self.markup(f" [comment {number}]")

    def name_only_sheet(self, names: list[str]) -> None:
        """The converter names sheets only if there are several."""
        self._opening = f"## {one_line(names[0])}\n\n" if len(names) == 1 else ""

    def complete(self, markdown: str) -> Document:
        """`markdown` is what the converter made of the file. The HTML with which it marks targets becomes anchors."""
        pieces, length = [self._opening], len(self._opening)
        anchors: list[Anchor] = []
        for part, is_block in split_fences(markdown):
            for line in part.splitlines(keepends=True):
                if "\ufdd0" in line or "<a id=" in line:
                    line, ids = self._completed(line, is_block)
                    anchors += [Anchor(id, length) for id in ids]
                pieces.append(line)
                length += len(line)
        sections = {
            "Headers and footers": [text for text in self.headers_and_footers if text.strip()],
            "Comments": self._comments,
        }
        for title, texts in sections.items():
            if texts:
                items = "".join(f"<li>{escape(_PLACEHOLDER.sub(self._raw, text))}</li>" for text in texts)
                pieces.append(f"\n## {title}\n\n{fragment_markdown(f'<ul>{items}</ul>').strip()}\n")
        counts = [counted(count, noun) for noun, count in self.left_out.items() if count]
        notes = [f"Left out: {', '.join(counts)}. format=raw saves the file."] if counts else []
        return Document(markdown="".join(pieces), anchors=anchors, notes=notes)

    def _completed(self, line: str, is_block: bool) -> tuple[str, list[str]]:
        """The line with what is held put in, and the ids of the targets that were on it."""
        spans = [(line, True)] if is_block else list(split_code(line))
        ids = [id for span, is_code in spans if not is_code for id in _TARGET.findall(span)]
        # Where the converter has itself made code, what is held goes in as it is.
        line = "".join(
            _PLACEHOLDER.sub(self._in_code, span) if is_code else _TARGET.sub("", span) for span, is_code in spans
        )
        return _PLACEHOLDER.sub(self._in_line, _EMPHASISED_PLACEHOLDER.sub(r"\1\3", line)), ids

    def _hold(self, kind: str, text: str) -> str:
        self._held.append((kind, without_surrogates(text)))  # RTF has an emoji as two halves
        return f"\ufdd0{len(self._held) - 1}\ufdd1"

    def _look_up(self, found: re.Match[str]) -> tuple[str, str]:
        return self._held[int(found[1])] if int(found[1]) < len(self._held) else ("markup", "")

    def _raw(self, found: re.Match[str]) -> str:
        return self._look_up(found)[1]

    def _in_code(self, found: re.Match[str]) -> str:
        before = found.string[: found.start()]
        return self._raw(found).replace("\n", "\n" + ("" if before.strip(" >") else before))

    def _in_line(self, found: re.Match[str]) -> str:
        """Code is fenced where a fence can stand, and is spans in a table, a heading or a list item of one line."""
        kind, text = self._look_up(found)
        if kind == "markup":
            return text
        line = found.string
        if kind == "block":
            before, after = line[: found.start()], line[found.end() :]
            if not before or ("\n" in text and _LIST_OR_QUOTE.fullmatch(before)):
                block = fenced(text) + ("\n" if after.strip() else "")
                return block.replace("\n", "\n" + re.sub("[^>]", " ", before))
        spans = "<br>".join(code_span(part) for part in text.split("\n") if part.strip())
        return spans.replace("|", "\\|") if line.startswith("|") else spans
