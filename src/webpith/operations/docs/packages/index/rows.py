"""Cut a release's symbols, guides and changes into the passages that are searched."""

import re
from collections.abc import Iterator

from msgspec import Struct

from webpith.content.changelog import Change
from webpith.content.files.markdown import read_markdown
from webpith.content.files.rst import read_rst
from webpith.content.passages import Passage, split
from webpith.content.passages.entries import Entry
from webpith.content.passages.ranking import fields
from webpith.content.passages.words import joined_terms
from webpith.content.symbols.languages import Language
from webpith.content.symbols.linking import PUBLIC, Symbol
from webpith.content.versions import version_key
from webpith.document import Document

from .layout import Role, definition_text, heading_of, name_parts

_PASSAGE_CHARS = 380
_SUMMARY_CHARS = 250
_SIGNATURE_CHARS = 220
_SEARCHED_CHANGES = 1500
_MOST_HEADINGS = 3
_CONTENTS = re.compile(r"\.\. (?:toctree|autosummary|contents)::")
_PROSE = re.compile(r"^(?!\.\. (?:auto|_|currentmodule)| +:) *\S", re.M)
_BOILERPLATE = re.compile(
    r"(?m)^(?:@(?:name|category|static|memberOf|since|summary|method|owner|instance)\b.*|!\[\]\(\S+\)$)\n*"
    r"|^@description\s*"
)
_LABEL = re.compile(r"""(?m)^(?:\.\. _[^\n]+:|<a (?:id|name)="[^"\n]*"></a>)$\n*""")
_TABLE_PADDING = re.compile(r"((?<! ) (?= )|(?<!-)---(?=-))(?: ++|-++)(?=:? ?\|)")
_ENDS_IN_EXAMPLE = re.compile(r"(?m)^( *+)(?:\.\. (?:source)?code[\w-]*::.*|.*::)\n(?:\n|\1 .*\n)*+\Z")
_SAYS_NOTHING = re.compile(r"(?:async )?def test_|self\.(\w+) = \1$")
_LONGEST_EXAMPLE = 900
_RELEASE_HEADING = re.compile(r"(?:[Vv]ersion |v)?\d+(?:\.\d+)+\w*(?:$| *[-(])")
_OLD_CHANGE = 2
"""The `visibility` of a change that may be undone by now."""
_SUMMARY_END = re.compile(r"\n[ \t]*\n|\n(?=@|:param)|\Z")


class Row(Struct, gc=False):
    entry: Entry
    path: str
    line: int
    role: Role
    visibility: int = PUBLIC
    part_number: int = 0
    """How many passages of the same symbol come before it."""


def symbol_rows(symbols: list[Symbol], language: Language) -> Iterator[Row]:
    """A symbol's first passage is its signature and summary. Of copies, such as an async twin, the best known stays."""
    seen = set()
    for symbol in sorted(
        symbols, key=lambda each: (each.visibility, len(name_parts(each.names[0])), not each.definition.signatures)
    ):
        definition = symbol.definition
        *above, own = name_parts(symbol.names[0]) or [""]
        if own in ("__init__", "constructor") and above:
            own = above.pop()
        key = own, definition.doc[:300] or str(definition.signatures)
        is_telling = symbol.visibility == PUBLIC and not all(map(_SAYS_NOTHING.match, definition.signatures))
        if key in seen or definition.name.startswith("[") or not (definition.doc or is_telling):
            continue
        seen.add(key)
        summary, *details = _pieces(_BOILERPLATE.sub("", definition.doc), is_markdown=language != "python")
        opening = definition_text(definition.signatures, summary, language, _SIGNATURE_CHARS)
        headings = joined_terms(own), joined_terms(" ".join(above)), heading_of(symbol)
        for number, piece in enumerate((opening, *details)):
            entry = Entry(joined_terms(piece.replace(f"```{language}", "")), *headings, "", piece)
            role: Role = "detail" if number else "summary" if summary else "signature"
            visibility = symbol.visibility + definition.deprecated + 3 * definition.is_superseded
            yield Row(entry, definition.path, definition.line, role, visibility, number)


def _pieces(doc: str, is_markdown: bool) -> list[str]:
    if len(doc) <= _SUMMARY_CHARS * 3 // 2:
        return [doc]
    # A first paragraph that only repeats the signature, as in compiled code's docstrings, is no summary yet.
    end = _SUMMARY_END.search(doc, doc.find("\n\n") + 2 if re.match(r"[\w. =]+\(", doc) else 0)
    cut = end.start() if end and end.start() <= 2 * _SUMMARY_CHARS and "```" not in doc[: end.start()] else 0
    rest = doc[cut:].lstrip("\n")
    if cut and len(rest) <= _PASSAGE_CHARS * 3 // 2:
        return [doc[:cut], rest] if rest else [doc]
    passages = split(Document(markdown=rest, verbatim=not is_markdown), _PASSAGE_CHARS)
    return [*([doc[:cut]] if cut else []), *(passage.readable for passage in passages)] or [""]


def guide_rows(path: str, text: str, is_metadata: bool) -> Iterator[Row]:
    """Python's metadata holds the README after its fields."""
    head, _, body = text.partition("\n\n") if is_metadata else ("", "", text)
    is_markdown = "text/markdown" in head or path.lower().endswith((".md", ".mdx", ".markdown"))
    document = read_markdown(body, "https://package.invalid/") if is_markdown else read_rst(body)
    passages, title = _with_whole_examples(split(document, _PASSAGE_CHARS), document), document.title[:200]
    # A title that is only the first heading says nothing of the sections beside it.
    above = () if not title or any(title in passage.headings[:1] for passage in passages) else (title,)
    passages = list(filter(_says_something, passages))
    texts = [passage.readable.strip("\n") for passage in passages]
    position, line = 0, 1 + text.count("\n", 0, len(text) - len(body))
    for passage, *terms in zip(passages, *fields(passages, texts, title), strict=True):
        position, line = passage.start, line + body.count("\n", position, passage.start)
        heading = " > ".join((*above, *passage.headings)[-_MOST_HEADINGS:]) or ("README" if is_metadata else path)
        shown = _LABEL.sub("", passage.readable[passage.heading_end :]).strip("\n")
        if is_markdown and "```" not in shown and "\n|" in shown:
            shown = _TABLE_PADDING.sub(r"\1", shown)
        entry = Entry(terms[0], terms[1], terms[2], heading, "", shown)
        if is_metadata and passage.headings and _RELEASE_HEADING.match(passage.headings[-1]):
            entry.heading = f"Changes in {passage.headings[-1]}"  # some packages append their changelog to the README
            yield Row(entry, path, line, "change", _OLD_CHANGE)
        elif shown:
            yield Row(entry, path, line, "guide")


def _with_whole_examples(passages: list[Passage], document: Document) -> list[Passage]:
    """Join the parts of a short example. In reStructuredText only indentation marks one, so blank lines cut it."""
    joined = passages[:1]
    for passage in passages[1:]:
        last, first_line = joined[-1], passage.text.partition("\n")[0]
        is_short = passage.end - last.start <= _LONGEST_EXAMPLE
        if is_short and (_ENDS_IN_EXAMPLE.search(f"{last.text}\n{first_line}\n") if document.verbatim else last.after):
            last.end, last.text, last.after = passage.end, document.markdown[last.start : passage.end], passage.after
        else:
            joined.append(passage)
    return joined


def _says_something(passage: Passage) -> bool:
    """Sphinx's sources have sections that only name what it is to put there."""
    return bool(_PROSE.search(passage.text, passage.heading_end)) and not _CONTENTS.search(passage.text)


def change_rows(changes: dict[str, list[Change]], version: str) -> Iterator[Row]:
    """A change may answer a question. One of an earlier major version counts for less, as it may be undone by now."""
    current = version_key(version)
    dated = [(version_key(change.version), path, change) for path, entries in changes.items() for change in entries]
    recent = [each for each in dated if each[0] <= current]
    for key, path, change in sorted(recent, key=lambda each: each[0], reverse=True)[:_SEARCHED_CHANGES]:
        age = 0 if key[0][:1] == current[0][:1] else _OLD_CHANGE
        heading = " > ".join(filter(None, (f"Changes in {change.version}", change.section)))
        for passage in split(Document(markdown=change.text), _PASSAGE_CHARS):
            yield Row(
                Entry(joined_terms(passage.text), "", "", heading, "", passage.readable),
                path,
                change.line,
                "change",
                age,
            )
