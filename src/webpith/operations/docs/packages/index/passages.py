"""Find the passages of several indexes that may answer a question, and read what an index holds as a whole."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from webpith.content.passages import Candidate, Question
from webpith.content.passages.entries import Entry
from webpith.content.passages.meaning import nearest
from webpith.content.passages.scoring import query_vector, rarity_in_collection
from webpith.system.store.releases import reading

from .layout import Part, Role

T = TypeVar("T")

_BY_WORDS, _BY_MEANING = 70, 70
_COMMON = 0.25
"""A term in more than this share of the passages costs much to look up and says little."""
_COLUMNS = "terms, own_terms, above_terms, heading, anchor, text, path, line, role, visibility, rowid"


class Found(Candidate):
    """A passage of an index. Its `page` is a guide's file, or else the symbol or change that it is part of."""

    role: Role = "guide"
    visibility: int = 0
    """As a symbol's, and more if it is deprecated or superseded."""
    position: int = 0


def read_whole(path: Path, name: str, shape: type[T]) -> T:
    with reading(path) as connection:
        return msgspec.msgpack.decode(_whole(connection, name), type=shape)


def retrieve(parts: Sequence[Part], question: Question) -> tuple[list[Found], dict[str, float]]:
    """Candidates by their words and by their meaning, and how rare each of the question's terms is."""
    queries, total = question.phrasings, sum(part.facts.passages for part in parts)
    holders: Counter[str] = Counter()
    for part in parts:
        with reading(part.path) as connection:
            count = "SELECT count(*) FROM passages WHERE passages MATCH ?"
            terms = {term for query in queries for term in query.meaningful}
            holders.update({term: connection.execute(count, (f'"{term}"',)).fetchone()[0] for term in terms})
    counts = {term: holders.get(term, total / 3) for query in queries for term in query.terms}
    rarities = {term: rarity_in_collection(count, total) for term, count in counts.items()}

    found: dict[tuple[str, str], Found] = {}
    for part in (part for part in parts if part.facts.passages):
        with reading(part.path) as connection:
            sketches, rowids = _whole(connection, "sketches"), set()
            for query in queries:
                present = [term for term in query.meaningful if holders[term]]
                rowids |= _by_words(connection, [t for t in present if holders[t] <= _COMMON * total] or present)
                if len(query.meaningful) > 1:
                    rowids |= set((nearest(sketches, query_vector(query, rarities), _BY_MEANING) + 1).tolist())
            # A symbol's detail is shown under its first passage, and a guide's passage with the example that follows.
            beside = f"SELECT rowid - part_number + (role = 'guide') FROM passages WHERE {_among(rowids)}"
            for candidate in _load(part, connection, _among(rowids | _column(connection, beside))):
                found.setdefault((candidate.entry.heading, candidate.entry.text), candidate)
    return list(found.values()), rarities


def opening_passages(part: Part) -> list[Found]:
    """The README, from its start."""
    with reading(part.path) as connection:
        return _load(part, connection, "path LIKE 'readme%' OR path LIKE '%/METADATA' OR path LIKE '%PKG-INFO'")


def _whole(connection: sqlite3.Connection, name: str) -> bytes:
    return bytes(connection.execute("SELECT value FROM whole WHERE name = ?", (name,)).fetchone()[0])


def _among(rowids: set[int]) -> str:
    return f"rowid IN ({', '.join(map(str, rowids))})"


def _column(connection: sqlite3.Connection, select: str, *values: object) -> set[int]:
    return {number for (number,) in connection.execute(select, values)}


def _by_words(connection: sqlite3.Connection, terms: list[str]) -> set[int]:
    """Terms hold no quotation marks, so in quotation marks they are never FTS5's syntax."""
    select = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 1, 3, 1) LIMIT ?"
    return _column(connection, select, " OR ".join(f'"{term}"' for term in terms), _BY_WORDS) if terms else set()


def _load(part: Part, connection: sqlite3.Connection, condition: str) -> list[Found]:
    rows = connection.execute(f"SELECT {_COLUMNS} FROM passages WHERE {condition} ORDER BY rowid")
    found = []
    for *entry, path, line, role, visibility, rowid in rows:
        place = part.cite(path, line)
        page = part.prefix + path if role == "guide" else f"{place} {entry[3]}"
        found.append(Found(Entry(*entry), page, place, 0.0, role, visibility, rowid))
    return found
