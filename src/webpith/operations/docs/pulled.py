"""Answer from a site that was pulled, with no request."""

import sqlite3
import time

from webpith.call import Call
from webpith.content.addresses import join_url, page_address
from webpith.content.editions import is_translation, split_version
from webpith.content.markdown.links import linked_addresses
from webpith.content.passages import Candidate, Question, choose
from webpith.operations.query.search import retrieve_with_versions
from webpith.operations.query.selection import Selection, on_site, visible
from webpith.printable import counted, duration
from webpith.runtime import Runtime
from webpith.system.net.urls import Url, parse_url
from webpith.system.store.documents import POSITION_BITS
from webpith.system.store.versions import page_key

from .findings import Findings
from .manual import version_in

_MISSING_SHARE = 0.2


async def search_pulled(runtime: Runtime, url: Url, question: Question, max_chars: int, call: Call) -> Findings | None:
    """None if the address was not pulled, or if the answer is weak and the pull took only a part of the site."""
    index = runtime.index
    everything = visible(index.scope, await index.missing_folders())

    def is_pulled(connection: sqlite3.Connection) -> bool:
        return not everything.narrowed("folder != '' AND page = ?", page_key(url.page_address)).is_empty(connection)

    if not await index.database.read(is_pulled):
        return None
    await index.catch_up(call, pulled_only=True)

    def work(connection: sqlite3.Connection) -> Findings | None:
        folder = url.href.rpartition("/")[0] + "/"
        selection = on_site(everything, url, connection).narrowed("host = ?", f".{url.host}")
        if len(saved := _times_saved(connection, selection)) == 1 and not split_version(url.href):
            # On many sites each page is a folder, with its manual around it.
            folder = join_url(folder, "..")
            selection = on_site(everything, parse_url(folder), connection).narrowed("host = ?", f".{url.host}")
            saved = _times_saved(connection, selection)
        found, preferred, others = retrieve_with_versions(connection, question, selection, 8)
        candidates = [c for c in found.candidates if c.page not in others and not _in_translation(c.page, folder)]
        choice = choose(candidates, question, max_chars, found.rarities)
        if choice.is_weak and (len(saved) < 2 or _lacks_linked_pages(candidates, folder, saved)):
            return None
        first = f"SELECT heading FROM passages, documents WHERE passages.rowid = number << {POSITION_BITS} AND page = ?"
        (title,) = connection.execute(first, (page_key(url.page_address),)).fetchone() or ("",)
        age = duration(time.time() - min(saved.values(), default=time.time()))
        note = f"From {counted(len(saved), 'pulled page')}, up to {age} old; pull again to update them."
        return Findings(choice, version_in(title, url.href) or preferred, [note])

    return await index.database.read(work)


def _times_saved(connection: sqlite3.Connection, selection: Selection) -> dict[str, float]:
    return dict(connection.execute(f"SELECT page, saved FROM documents WHERE {selection.condition}", selection.values))


def _in_translation(page: str, folder: str) -> bool:
    return any(map(is_translation, page.removeprefix(folder).split("/")[:-1][:2]))


def _lacks_linked_pages(candidates: list[Candidate], folder: str, saved: dict[str, float]) -> bool:
    links = {link for found in candidates for link in linked_addresses(found.entry.text, found.page)}
    pages = {page_key(page_address(link)) for link in links if link.startswith(folder)}
    return len(pages - saved.keys()) > _MISSING_SHARE * len(pages)
