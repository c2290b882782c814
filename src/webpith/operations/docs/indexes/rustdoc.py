"""rustdoc: all.html lists a crate's items, and the search index their members."""

import asyncio
import re

from webpith.content.addresses import join_url
from webpith.operations.docs.leads import Lead, Sought

from .contract import MALFORMED, Listing, Site, first_group, html_of
from .rustdoc_search import owners_of

NAME = "rustdoc index"

_ITEM = re.compile(r"""<li><a href=["']([\w/]*[a-z]+\.\w+\.html)["']>([\w:]+)</a>""")


def root(html: str) -> str | None:
    top, crate = (first_group(rf'data-{name}="([^"]*)"', html) for name in ("root-path", "current-crate"))
    return f"{top}{crate}/" if top is not None and crate else None


async def read(site: Site, root: str) -> Listing:
    leads = await asyncio.to_thread(names_in, await site.file(f"{root}all.html"), root, site.sought)
    pages, symbol = [lead for lead in leads if lead.title], site.sought.symbol
    if not symbol or any(page.title.rpartition("::")[2] in symbol.parts[-2:] for page in pages):
        return Listing(leads)
    name, suffix = symbol.parts[-1], first_group(r'data-resource-suffix="([\w.-]*)"', html_of(site.start)) or ""
    try:
        anchors = await owners_of(site, join_url(root, "../search.index/"), suffix, name)
    except MALFORMED:
        return Listing(leads, advice="This site's list of methods was not read: ask for one as query=Type::method.")
    for page in pages:
        if anchor := anchors.get("::".join(page.title.split("::")[-2:])):
            leads.append(Lead(f"{page.url}#{anchor}", text=f"{page.title}::{name}", name=f"{page.title}::{name}"))
    return Listing(leads)


def names_in(page: bytes, root: str, sought: Sought) -> list[Lead]:
    crate = root.split("/")[-2]
    names = [(f"{crate}::{name}", root + address) for address, name in _ITEM.findall(page.decode(errors="replace"))]
    return [Lead(url, title=name) for name, url in names] + sought.names(names)
