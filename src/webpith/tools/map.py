"""The `map_site` tool, and how a map reads as text."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from webpith.call import Call
from webpith.operations.crawl.options import MapOptions
from webpith.operations.crawl.results import MappedPage, SiteMap
from webpith.printable import counted, one_line

from .spec import Reply, Tool, most_that_fit, untrusted

if TYPE_CHECKING:
    from webpith.runtime import Runtime

_OTHER_SECTIONS = 30


def header(site_map: SiteMap) -> str:
    is_repository = "repository" in site_map.sources
    count = counted(site_map.total, "file" if is_repository else "page")
    facts = [one_line(site_map.url, 200), count]
    if sources := [
        f"{name} {found:,}" for name, found in site_map.sources.items() if name not in ("start", "repository")
    ]:
        facts.append("from " + ", ".join(sources))
    if len(site_map.pages) < site_map.total:
        facts.append(f"{len(site_map.pages):,} listed: for others give `query`, a section's URL, or a higher `limit`")
    return "\n".join([" | ".join(facts), *(f"Note: {one_line(note, 400)}" for note in site_map.notes[:6])])


def listing(site_map: SiteMap, address: Callable[[MappedPage], str]) -> str:
    def lines(heading: str, pages: list[MappedPage]) -> list[str]:
        """A source that all but the start page share is named once, in the heading."""
        tags = {page.url: "" if page.sources == ["repository"] else f" [{', '.join(page.sources)}]" for page in pages}
        distinct = set(tags.values()) - {" [start]"}
        shared = distinct.pop() if len(distinct) == 1 else ""
        return [f"## {heading}{shared}"] + [
            f"{address(page)} {'' if 'repository' in page.sources else one_line(page.title, 70)}".rstrip()
            + ("" if tags[page.url] == shared else tags[page.url])
            for page in pages
        ]

    best, others = site_map.pages[: site_map.matching], site_map.pages[site_map.matching :]
    parts = [site_map.overview.rstrip()] if site_map.overview else []
    parts += lines("Best for the query", best) if best else []
    for section, members in groupby(others, lambda page: page.section):
        pages, total = list(members), site_map.sections[section]
        count = f"{total:,}" if len(pages) == total else f"{len(pages)} of {total:,}"
        parts += lines(f"{one_line(section, 100) or './'} ({count})", pages)
    names = site_map.sections.keys() - {page.section for page in site_map.pages}
    if unlisted := sorted(names, key=lambda name: (-site_map.sections[name], name)):
        named = [f"{one_line(name, 60) or './'} ({site_map.sections[name]:,})" for name in unlisted[:_OTHER_SECTIONS]]
        more = f" and {len(unlisted) - len(named):,} more" if len(unlisted) > len(named) else ""
        parts.append(f"## Other sections\n{', '.join(named)}{more}")
    return "\n".join(parts)


def render_map(site_map: SiteMap) -> str:
    """What all addresses begin with is said once."""
    first = site_map.pages[0] if site_map.pages else MappedPage("", "", "", [])
    if "repository" in first.sources:
        prefix = first.url.rsplit("/", first.title.count("/") + 1)[0] + "/"
    else:
        prefix = re.sub(r"[^/?#]*(?:[?#].*)?$", "", first.url)
        while not all(page.url.startswith(prefix) for page in site_map.pages):
            prefix = prefix[: prefix.rfind("/", 0, -1) + 1]
    body = listing(site_map, lambda page: one_line(page.url.removeprefix(prefix) or "./", 2000))
    return header(site_map) + "\n" + untrusted(f"Each URL is {one_line(prefix, 500)} + its path.\n{body}")


async def _run(runtime: "Runtime", options: MapOptions, call: Call) -> Reply:
    from webpith.operations.crawl.catalogue import spread
    from webpith.operations.crawl.map import map_site

    site_map = await map_site(runtime, options, call)
    room = runtime.settings.reply_bytes

    def render(count: int) -> str:
        if count == len(site_map.pages):
            return render_map(site_map)
        best = site_map.pages[: min(site_map.matching, count)]
        pages = best + spread(site_map.pages[site_map.matching :], count - len(best))
        return render_map(replace(site_map, pages=pages, matching=len(best), overview=site_map.overview[: room // 8]))

    count = most_that_fit(len(site_map.pages), render, room)
    return Reply(render(count), f"{count} of {site_map.total:,} listed")


TOOL = Tool(
    name="map_site",
    description="List a site's or section's pages, or a GitHub repository's files, without fetching them.",
    options=MapOptions,
    shown={"url": "", "query": "rank by this", "limit": "default 100"},
    aliases={"urls": "url", "search": "query", "max_pages": "limit", "max_results": "limit"},
    example={"url": "https://example.com/docs/", "query": "authentication"},
    run=_run,
)
