"""Which saved pages may hold a quotation that its cited page lacks."""

import re
import sqlite3

from webpith.content.passages import terms
from webpith.content.passages.words import STOP_WORDS, is_lone_character
from webpith.operations.query.selection import Selection
from webpith.system.store.documents import POSITION_BITS

from .matching import ELLIPSIS

_MOST_PAGES = 5
_MOST_TERMS = 30
_PASSAGE_MAY_END = re.compile(rf"{ELLIPSIS.pattern}|[.!?:]\s|[。\n]")


def candidate_urls(connection: sqlite3.Connection, selection: Selection, quotation: str) -> list[str]:
    """Those that have the quotation's longest sentence. The index keeps a passage's terms in order."""
    phrase = max(map(terms, _PASSAGE_MAY_END.split(quotation)), key=len)[:_MOST_TERMS]
    if len(phrase) > 1 and is_lone_character(phrase[-1]):  # in the page, it is the first of a pair
        phrase.pop()
    if not phrase:
        return []
    # The long lists of common words are not read: the others narrow it down to a few passages, which are scanned.
    telling = [term for term in phrase if term not in STOP_WORDS] or phrase
    rows = connection.execute(
        f"SELECT DISTINCT url FROM passages CROSS JOIN documents ON number = passages.rowid >> {POSITION_BITS}"
        f" WHERE {selection.condition} AND passages MATCH ? AND instr(terms, ?) LIMIT {_MOST_PAGES}",
        (*selection.values, " ".join(f'"{term}"' for term in telling), " ".join(phrase)),
    )
    return [url for (url,) in rows]
