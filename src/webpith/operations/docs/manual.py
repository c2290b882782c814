"""Which of a site's addresses belong to the manual that was asked for, and which version that is. Pure."""

import re
from functools import cache
from html import unescape

from webpith.content.editions import (
    current_version,
    edition_folder,
    editions_below,
    is_language,
    is_translation,
    split_version,
    versions_agree,
)
from webpith.operations.crawl.options import MapOptions
from webpith.operations.crawl.scope import Scope, looks_like_asset, reason_to_skip
from webpith.snapshot import Snapshot
from webpith.system.net.urls import Url, parse_url

_NUMBER = r"v?(\d+(?:\.(?:\d+|x))+(?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\.?\d*)?)"
_IN_TITLE = re.compile(
    rf"(?:\bversion |\s(?=v)){_NUMBER}\b|(?:^|\s){_NUMBER}\S* (?:doc|manual|API|reference|user)", re.I
)
_IN_MARKUP = re.compile(
    r'(?:id="projectnumber">|class="version">|name="docusaurus_version" content=")'
    rf"(?:&#160;|Version |\s){{0,9}}{_NUMBER}"
)
_MOST_PAGES_BESIDE_A_CHOICE = 3
"""A page that leads to more of its own is a manual's front page, though it may link to other versions."""
_NOT_WORTH_READING = re.compile(
    r"/(?:_modules|src|class-use|src-html)/.*\.html$|/(?:search|print|404|genindex(?:-\w+)?|py-modindex)(?:\.html|/)$"
    r"|_source\.html$|\.(?:pdf|ps|gz)$"
)


class Manual:
    """A folder of a site, without the other versions and translations that lie within it."""

    def __init__(self, asked: Url, start: Snapshot, root: str) -> None:
        """`root` is the folder that the page itself names as its manual's, if it names one."""
        self._scope = Scope(MapOptions(url=asked.href), by_model=False)
        self._start = parse_url(start.final_url)
        self.folder = self._scope.add_start(asked, self._start, start.document.links)
        if root and self.folder.startswith(root):
            self.folder = edition_folder(root, self.folder)
            self._scope.add_folder(self.folder)
        self._spellings: dict[str, str] = {}
        self.admit = cache(self._admit)

    def _admit(self, address: str) -> str | None:
        """The one spelling of a page of the manual; None for any other address."""
        url = self.locate(address)
        if not url or looks_like_asset(url) or reason_to_skip(url):
            return None
        if _NOT_WORTH_READING.search(url.path[len(self.folder) - len(url.origin) - 1 :]):
            return None
        page = re.sub(r"(?:/index)?(?:\.html?)?(?:\.md)?/?$", "", url.page_address)
        return self._spellings.setdefault(page, url.page_address)

    def locate(self, address: str) -> Url | None:
        """None if the address is malformed, or lies outside the manual."""
        url = self._scope.locate(address)
        return url if url and self.holds(url) else None

    def holds(self, url: Url) -> bool:
        return self._scope.holds(url) and not editions_below(self.folder, url.href)

    def entrance(self, links: list[str], version: str) -> str | None:
        """If the start page only offers a choice of versions or languages, or a `version` is wanted: where to begin."""
        urls = {url.href for link in links if (url := self._scope.locate(link)) and self._scope.holds(url)}
        editions = {url: found for url in sorted(urls) if (found := editions_below(self.folder, url))}
        versions = {part for parts in editions.values() for part in parts if not is_language(part)}
        wanted = [found for found in versions if version and versions_agree(found, version)]
        # The current version often has no folder: /docs/intro/ stands beside /docs/1.0/intro/.
        twins = {url.replace(f"/{parts[0]}/", "/", 1) for url, parts in editions.items()} & urls
        has_unnamed_edition = any(twin.removesuffix("index.html") != self.folder for twin in twins)
        own_pages = set(map(self.admit, urls)) - {None}
        if not editions or (not wanted and (has_unnamed_edition or len(own_pages) > _MOST_PAGES_BESIDE_A_CHOICE)):
            return None
        chosen = current_version(wanted or versions or [""])

        def is_foreign(url: str) -> bool:
            return any(map(is_translation, editions[url]))

        best = min(editions, key=lambda url: (bool(chosen) and chosen not in editions[url], is_foreign(url), len(url)))
        only_translations_are_apart = is_foreign(best) and not versions and len(editions) < len(urls) - 1
        return None if only_translations_are_apart else best


def stated_version(page: Snapshot) -> str | None:
    """What the page's title or its generator's markup says; else a number in its address."""
    html = page.body[:200_000].decode(errors="replace") if page.is_html else ""
    title = re.search(r"<title[^<>]{0,200}>([^<]{1,500})", html, re.I)
    in_markup = _IN_MARKUP.search(html)
    return (
        in_markup[1] if in_markup else version_in(unescape(title[1]) if title else page.document.title, page.final_url)
    )


def version_in(title: str, url: str) -> str | None:
    if found := _IN_TITLE.search(title):
        return found[1] or found[2]
    place = split_version(url)
    return place.version.removeprefix("version-").lstrip("v") if place and re.search(r"\d", place.version) else None
