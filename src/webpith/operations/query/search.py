"""Answer a question from some of the saved pages."""

import sqlite3

from webpith.content.editions import split_version, versions_of
from webpith.content.passages import Question, choose, weak_notes

from .results import Pointer, QueryResults, SavedPassage
from .retrieval import Retrieved, retrieve
from .selection import Selection

_SHORT_REPLY = 4800  # with headings and sources
_OTHER_VERSION_BIAS = -5.0


def search(connection: sqlite3.Connection, question: Question, selection: Selection, limit: int | None) -> QueryResults:
    found, preferred, others = retrieve_with_versions(connection, question, selection, limit or 8)
    choice = choose(found.candidates, question, 10**9 if limit else _SHORT_REPLY, found.rarities, limit)
    if not choice.passages:
        return QueryResults([], ["No saved passage matches. Try other words."])

    def heading(url: str, path: str) -> str:
        return f"[other version: {others[url]}] {path}" if url in others else path

    results = [
        SavedPassage(c.page, heading(c.page, c.entry.heading), c.entry.text, found.paths[c.page], c.entry.anchor)
        for c in choice.passages
    ]
    notes = [*choice.notes, *(weak_notes(question) if choice.is_weak else [])]
    if others:
        notes.append(f"Several versions are saved. Unmarked passages are of {preferred or 'the current one'}.")
    return QueryResults(results, notes, [Pointer(heading(c.page, c.entry.heading), c.source) for c in choice.pointers])


def retrieve_with_versions(
    connection: sqlite3.Connection, question: Question, selection: Selection, limit: int
) -> tuple[Retrieved, str | None, dict[str, str]]:
    """Candidates; the version that is preferred, if it has a name; and the version of each page that is of another."""
    found = retrieve(connection, question, selection, limit)
    select = f"SELECT url FROM documents WHERE {selection.condition} AND url >= ? AND url < ? || char(1114111)"
    manuals = {place.before for url in found.paths if (place := split_version(url))}
    beside = {url for before in manuals for (url,) in connection.execute(select, (*selection.values, before, before))}
    versions = versions_of(beside, question.text)
    others = {url: version or "current" for url, (version, is_preferred) in versions.items() if not is_preferred}
    for candidate in found.candidates:
        candidate.bias = _OTHER_VERSION_BIAS if candidate.page in others else 0
    preferred = {version for version, is_preferred in versions.values() if is_preferred}
    return found, (preferred.pop() or None) if len(preferred) == 1 else None, others
