"""Which of the cache's versions of each page is the current one."""

import re
import sqlite3

from msgspec import Struct

from webpith.content.addresses import without_tracking

_SCHEME = re.compile(r"^https?://(?:www\.)?")
FRONT_PAGE = re.compile(r"/(?:index\.html?)?$")
"""The end of an address that stands for its folder."""
PARTIAL_MARKS = ("selector=", "use=", "want=aria", "want=screenshot")
"""In the variant of a version that is not the page's whole text."""


class Version(Struct, gc=False):
    """One row of the cache, without its content."""

    id: str
    path: str
    scope: str
    size: int
    checked: float
    asked: str
    """The `page_key` of the URL that was asked for."""
    page: str
    """The `page_key` of the URL that answered."""
    url: str
    """The URL that answered, with its hash route."""
    via: str
    is_partial: bool
    """A piece of the page, or an archive's copy: it says nothing of what else the page holds today."""
    is_redirect: bool
    is_withdrawn: bool


def page_key(address: str) -> str:
    """The same for the spellings of one page: http or https, `www.`, a final slash, `index.html`, tracking."""
    url, _, route = without_tracking(address).partition("#")
    place, _, query = _SCHEME.sub("", url).partition("?")
    return f"{FRONT_PAGE.sub('', place)}?{query}#{route.partition('?id=')[0].rstrip('/')}"


def cached_versions(connection: sqlite3.Connection) -> list[Version]:
    """Those of every project: whole pages before partial ones, and each newest first."""
    columns = "id, path, scope, size, checked, url, final_url, variant, via, withdrawn"
    rows = connection.execute(f"SELECT {columns} FROM pages WHERE url LIKE 'http%'")
    versions = []
    for page_id, path, scope, size, checked, url, final_url, variant, via, withdrawn in rows:
        asked = page_key(url)
        page = asked if final_url == url else page_key(final_url)
        is_partial = via == "archive" or any(mark in variant for mark in PARTIAL_MARKS)
        is_redirect = asked != page and via in ("http", "browser")
        flags = is_partial, is_redirect, bool(withdrawn)
        versions.append(Version(page_id, path, scope, size, checked, asked, page, final_url, via, *flags))
    return sorted(versions, key=lambda version: (version.is_partial, -version.checked))


def current_versions(versions: list[Version]) -> list[Version]:
    """Leave out each one that was withdrawn, or whose URL has since given something else."""
    current, seen = [], set[tuple[str, str]]()
    for version in versions:
        if version.is_withdrawn:
            continue
        names = {(version.asked, version.scope), (version.page, version.scope)}
        if seen.isdisjoint(names):
            current.append(version)
        seen |= names
    return current
