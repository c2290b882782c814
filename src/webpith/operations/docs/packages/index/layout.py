"""What building and asking an index agree on: its tables, and how a symbol is named and shown."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from webpith.content.markdown.blocks import fence_for
from webpith.content.symbols.languages import Language
from webpith.content.symbols.linking import Symbol
from webpith.printable import counted

from .contents import Links

FORMAT = 6
"""Part of each index's key. Raise it when the tables, the parsers or the tokeniser change."""

Role = Literal["summary", "signature", "detail", "guide", "change"]
"""What a passage is: a symbol's first one, with or without any description; a later one; or one of a text."""

SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE whole (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE symbols (position INTEGER PRIMARY KEY, owner INTEGER NOT NULL, symbol BLOB NOT NULL);
CREATE INDEX symbols_by_owner ON symbols (owner);
CREATE TABLE names (last_part TEXT, position INTEGER, PRIMARY KEY (last_part, position)) WITHOUT ROWID;
CREATE VIRTUAL TABLE passages USING fts5(
    terms, own_terms, above_terms,
    heading UNINDEXED, anchor UNINDEXED, text UNINDEXED, path UNINDEXED, line UNINDEXED,
    role UNINDEXED, visibility UNINDEXED, part_number UNINDEXED,
    tokenize = "ascii tokenchars '_'"
);
"""


class Subject(Struct, frozen=True):
    """What the files are of."""

    language: Language
    name: str
    version: str


class Facts(Struct):
    links: Links
    borrowed: dict[str, list[str]]
    """As in `Api`."""
    unparsed: list[str]
    passages: int
    symbols: int
    has_declarations: bool


class Part(Struct):
    """One index that is part of a package's documentation: of its installed files, its archive or its types."""

    path: Path
    language: Language
    prefix: str
    """What stands before the path of one of its files, in a citation."""
    facts: Facts

    def cite(self, path: str, line: int) -> str:
        return f"{self.prefix}{path}:{line}" if line else self.prefix + path


def name_parts(name: str) -> list[str]:
    return re.findall(r"[\w$-]+|\(\)$", name)


def heading_of(symbol: Symbol, name: str = "") -> str:
    marks = {" (deprecated)": symbol.definition.deprecated, " (earlier API)": symbol.definition.is_superseded}
    called = (name or symbol.names[0]).replace(".()", "()")
    return called + "".join(mark for mark, applies in marks.items() if applies)


def definition_text(signatures: list[str], doc: str, language: Language, most: int) -> str:
    """The signatures as code, within `most` characters, and then the documentation."""
    code = "\n".join(signatures)
    if len(code) > most:
        code = code[:most].rpartition("\n" if len(signatures[0]) <= most else " ")[0]
        left_out = sum(signature not in code for signature in signatures[1:])
        code += "" if signatures[0] in code else " …"
        code += f"\n… and {counted(left_out, 'more signature')}" if left_out else ""
    fence, label = fence_for(code), "python" if language == "service model" else language
    return f"{fence}{label}\n{code}\n{fence}\n\n{doc}".rstrip() if code else doc
