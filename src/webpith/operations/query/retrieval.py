"""Draw from the index the passages that are worth a close look: by their words, their meaning, and their headings."""

import sqlite3
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from webpith.content.passages import Candidate, Question
from webpith.content.passages.definitions import Symbol, defined_name, parse_symbol
from webpith.content.passages.entries import Entry
from webpith.content.passages.meaning import DIMENSIONS, Floats, nearest
from webpith.content.passages.scoring import query_vector, rarity_in_collection
from webpith.content.passages.words import Query, is_lone_character, terms
from webpith.system.store.documents import ENTRY_COLUMNS, POSITION_BITS

from .selection import Selection

_BY_WORDS = 40
_BY_MEANING = 120
_BY_HEADING = 2000
_MOST_DEFINITIONS = 200
_WHOLE_DEFINITIONS = 20
_DEFINITION_PASSAGES = 80
_COMMON = 0.2
"""A term in more than this share of the passages costs much to look up and says little."""


class Retrieved(Struct):
    candidates: list[Candidate]
    """Those of one page together, in page order."""
    rarities: dict[str, float]
    paths: dict[str, str]
    """Each page's file."""


def retrieve(connection: sqlite3.Connection, question: Question, selection: Selection, limit: int = 8) -> Retrieved:
    """`limit` is about how many passages will be shown."""
    (total,) = connection.execute("SELECT total(passage_count) FROM documents INDEXED BY documents_by_url").fetchone()
    phrasings = question.phrasings
    count = "SELECT count(*) FROM passages WHERE passages MATCH ?"
    meaningful = {term for query in phrasings for term in query.meaningful}
    holders = {term: connection.execute(count, (_phrase(term),)).fetchone()[0] for term in meaningful}
    all_terms = {term for query in phrasings for term in query.terms}
    rarities = {term: rarity_in_collection(holders.get(term, total / 3), total) for term in all_terms}
    rowids: set[int] = set()
    for query in phrasings:
        found = _by_words(connection, query, holders, total, selection, _BY_WORDS + 2 * limit)
        # Keywords are the page's own words, as a rule. A sentence is the asker's.
        if (query.is_question and query.terms != query.meaningful) or (query.meaningful and not found):
            found += _by_meaning(connection, query_vector(query, rarities), selection, _BY_MEANING + limit)
        rowids.update(found)
    if symbol := parse_symbol(question.text):
        rowids.update(_by_heading(connection, symbol, selection))
    candidates, paths = _load(connection, sorted(rowids))
    return Retrieved(candidates, rarities, paths)


def _phrase(term: str) -> str:
    """Terms hold no quotation marks, so in quotation marks they are never FTS5's syntax."""
    return f'"{term}"*' if is_lone_character(term) else f'"{term}"'


def _select(columns: str, selection: Selection) -> str:
    joined = f"passages CROSS JOIN documents ON number = passages.rowid >> {POSITION_BITS}"
    return f"SELECT {columns} FROM {joined} WHERE {selection.condition}"


def _by_words(
    connection: sqlite3.Connection,
    query: Query,
    holders: dict[str, int],
    total: float,
    selection: Selection,
    limit: int,
) -> list[int]:
    select = _select("passages.rowid", selection)
    if not query.terms:  # symbols are not indexed
        values = (*selection.values, query.symbols[0], limit)
        return [rowid for (rowid,) in connection.execute(f"{select} AND instr(text, ?) LIMIT ?", values)]
    present = [term for term in query.meaningful if holders[term]]
    rare = [term for term in present if holders[term] <= _COMMON * total]
    rowids: list[int] = []
    for sought in dict.fromkeys((tuple(rare), tuple(present))):
        if sought and len(rowids) < limit:
            rows = connection.execute(
                f"{select} AND passages MATCH ? ORDER BY bm25(passages, 1, 2, 1) LIMIT ?",
                (*selection.values, " OR ".join(map(_phrase, sought)), limit),
            )
            rowids += [rowid for (rowid,) in rows]
    return rowids


def _by_meaning(connection: sqlite3.Connection, vector: Floats, selection: Selection, limit: int) -> list[int]:
    select = f"SELECT number, sketches FROM documents WHERE {selection.condition}"
    if not vector.any() or not (rows := connection.execute(select, selection.values).fetchall()):
        return []
    numbers, sketches = zip(*rows, strict=True)
    firsts = np.cumsum([0, *map(len, sketches)]) // (DIMENSIONS // 8)
    positions = nearest(b"".join(sketches), vector, limit)
    owners = np.searchsorted(firsts, positions, "right") - 1
    return list(((np.array(numbers, np.int64)[owners] << POSITION_BITS) + positions - firsts[owners]).tolist())


def _by_heading(connection: sqlite3.Connection, symbol: Symbol, selection: Selection) -> list[int]:
    """The passages under a heading that has the symbol's name, each with those that follow it."""
    *owners, name = (part.casefold() for part in symbol.parts)
    if not (sought := terms(symbol.parts[-1])):
        return []
    rows = connection.execute(
        f"{_select('passages.rowid, heading, url', selection)} AND passages MATCH ? LIMIT ?",
        (*selection.values, f"own_terms : {_phrase(sought[0])}", _BY_HEADING),
    )
    named = [
        (-sum(owner in f"{heading} {url}".casefold() for owner in owners), len(parts), rowid)
        for rowid, heading, url in rows
        if (parts := defined_name(heading.rpartition(" > ")[2])) and parts[-1].casefold() == name
    ]
    starts = [rowid for *_, rowid in sorted(named)[:_MOST_DEFINITIONS]]
    return starts + [rowid for start in starts[:_WHOLE_DEFINITIONS] for rowid in _section_from(connection, start)]


def _section_from(connection: sqlite3.Connection, start: int) -> Iterator[int]:
    """A passage and those under its heading; after a signature alone on its line, also the section that follows."""
    end = min(start + _DEFINITION_PASSAGES, ((start >> POSITION_BITS) + 1) << POSITION_BITS)
    path = None
    for rowid, heading, text in connection.execute(
        "SELECT rowid, heading, text FROM passages WHERE rowid >= ? AND rowid < ?", (start, end)
    ):
        if path and not heading.startswith(path):
            return
        path = path or (heading if "\n" in text else None)
        yield rowid


def _load(connection: sqlite3.Connection, rowids: list[int]) -> tuple[list[Candidate], dict[str, str]]:
    """A URL that is both pulled and cached, or pulled twice, speaks through its latest copy."""
    select = (
        f"SELECT saved, number, url, path, {ENTRY_COLUMNS} FROM passages, documents"
        " WHERE passages.rowid = ? AND number = ?"
    )
    rows = [row for rowid in rowids for row in connection.execute(select, (rowid, rowid >> POSITION_BITS))]
    latest = {url: (number, path) for _, number, url, path in sorted({row[:4] for row in rows})}
    candidates = [Candidate(Entry(*entry), url) for _, number, url, _, *entry in rows if latest[url][0] == number]
    return candidates, {url: path for url, (_, path) in latest.items()}
