"""What a page says about itself: title, author, date, language and addresses."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from turbohtml import Document, Element, unescape

from webpith.content.patterns import pattern

from .invisible import visible
from .links import Addresses
from .tree import Classes, ids_within, line, names

_PROMPT_SECONDS = 5
_SEPARATOR = pattern(r" (?:[|–—·•»/-]|::) |｜")
_AUTHOR_KEYS = ("author", "citation_author", "dc.creator", "dcterms.creator", "parsely-author", "article:author", "byl")
_DATE_KEYS = (
    "article:published_time", "datepublished", "citation_publication_date", "citation_date", "dc.date.issued",
    "dcterms.created", "dc.date", "dcterms.date", "date", "pubdate", "publishdate", "publish-date", "publish_date",
    "parsely-pub-date", "sailthru.date", "og:published_time", "ms.date",
)  # fmt: skip
_AUTHOR_CLASSES = names("author-name byline__name byline-name author byline post-author entry-author article-author")
_DATE_CLASSES = names("published post-date entry-date publish-date article-date posted-on date")
_NOT_THE_PAGE = ("Organization", "Person", "WebSite", "BreadcrumbList", "ImageObject", "Review", "Comment")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_FORMS = (
    r"(?P<y>\d{4})[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)",
    r"\b(?P<m>[a-z]{3})[a-z]*\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})",
    r"\b(?P<d>\d\d?)(?:st|nd|rd|th|\.)? (?P<m>[a-z]{3})[a-z]*\.?,? (?P<y>\d{4})",
    r"\b(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})",
    r"^(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
)


class Metadata:
    """Reads the head and the JSON-LD while they are still in the tree; the body is consulted later, if need be."""

    def __init__(self, tree: Document, found: dict[str, list[Element]], url: str) -> None:
        self.meta: dict[str, str] = {}
        for meta in found["meta"]:
            key = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or meta.attr("http-equiv")
            if key and (content := meta.attr("content")):
                self.meta.setdefault(key.lower(), content)
        self.json_ld = [*json_ld(found["script"])]
        self.entities = [*entities(self.json_ld)]
        base = next((base for base in found["base"] if base.matches("[href]")), None)
        self.addresses = Addresses(url, (base.attr("href") or "") if base is not None else "")
        if base is not None and tree.root is not None:
            self.addresses.own_ids = {"top", *ids_within(tree.root)}
        title = next((title for title in found["title"] if title.closest("svg") is None), None)
        self.head_title = _clean(title.text) if title is not None else ""
        stated = tree.root and (tree.root.attr("lang") or tree.root.attr("xml:lang"))
        language = (stated or self.meta.get("content-language") or self.meta.get("og:locale") or "").replace("_", "-")
        self.language = (
            match[0] if (match := re.match(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8}){0,2}\b", language.strip())) else ""
        )
        self.canonical = self.markdown_url = ""
        for link in found["link"]:
            if link.matches("[rel~=canonical i], [rel~=alternate i][type*=markdown i]") and (href := link.attr("href")):
                if "markdown" in (link.attr("type") or "").lower():
                    self.markdown_url = self.markdown_url or self.web_address(href)
                else:
                    self.canonical = self.canonical or self.web_address(href)
        if not self.canonical and "og:url" in self.meta:
            self.canonical = self.web_address(self.meta["og:url"])
        self._refresh = None
        if "refresh" in self.meta:
            with suppress(ValueError):  # the target is no URL
                self._refresh = tree.meta_refresh()

    def refresh(self, is_nearly_empty: bool) -> str:
        """Where the page sends its reader at once. A page with content that moves on after a pause is read itself."""
        if self._refresh is None or self._refresh[0] > (_PROMPT_SECONDS if is_nearly_empty else 0):
            return ""
        target = self.web_address(self._refresh[1]) if self._refresh[1] else ""
        return target if target.partition("#")[0] != self.addresses.page else ""

    @property
    def description(self) -> str:
        return _clean(self.meta.get("description") or self.meta.get("og:description", ""))

    def web_address(self, href: str) -> str:
        address = self.addresses.resolve(href)
        return address if address.startswith("http") else ""

    def title(self, body: Element) -> str:
        """The page's own title, without the site's name where the two can be told apart."""
        site = _clean(self.meta.get("og:site_name", "")).casefold()
        social = _clean(self.meta.get("og:title", ""))
        stated = [title for title in (self.head_title, social) if title and title.casefold() != site]
        headings = [_clean(heading.text) for heading in body.find_all("h1", limit=4)]
        for heading in headings:
            if heading and heading.casefold() != site and any(_is_main_part(heading, title) for title in stated):
                return heading
        if not stated:
            return next(filter(None, headings), "") or self.head_title or _clean(self._stated("headline"))
        title = social if len(social) > 10 and stated[0].startswith(social) else stated[0]
        breaks = list(_SEPARATOR.finditer(title))
        return title[: breaks[-1].start()] if breaks and title[breaks[-1].end() :].casefold() == site else title

    def author(self, body: Element, classes: Classes) -> str:
        for name in self._author_candidates(body, classes):
            name = re.sub(
                r"^(?:(?:written|posted|words) )?(?:by|von|par|por|author):? ", "", _clean(name), flags=re.IGNORECASE
            )
            if 1 < len(name) < 120 and not re.search(r"https?:|\d{4}|^@|[{}<>]", name):
                return name
        return ""

    def _author_candidates(self, body: Element, classes: Classes) -> Iterator[str]:
        by_id = {entity["@id"]: entity for entity in self.entities if isinstance(entity.get("@id"), str)}
        for entity in self._pages():
            people = entity.get("author") or []
            found = []
            for person in people[:10] if isinstance(people, list) else [people]:
                if isinstance(person, dict):
                    person = person.get("name") or by_id.get(str(person.get("@id")), {}).get("name")
                if isinstance(person, str):
                    found.append(unescape(person))
            yield ", ".join(dict.fromkeys(found))
        yield from (self.meta[key] for key in _AUTHOR_KEYS if key in self.meta)
        marked = body.select_one("a[rel~=author], [itemprop~=author]")
        for element in [marked] if marked is not None else classes.select(_AUTHOR_CLASSES)[:3]:
            if element.closest("[class*=comment]:not(body), [class*=review]:not(body), footer:not(article *)") is None:
                name = line(element.select_one("[itemprop=name], [class*=username], a:not(:has(img, i))") or element)
                if name.count(" ") < 6:
                    yield name

    def date(self, body: Element, classes: Classes) -> str:
        """The date of publication, as YYYY-MM-DD."""
        return next(filter(None, map(_iso_date, self._date_candidates(body, classes))), "")

    def _date_candidates(self, body: Element, classes: Classes) -> Iterator[str]:
        yield self._stated("datePublished") or self._stated("dateCreated") or self._stated("uploadDate")
        yield from (self.meta[key] for key in _DATE_KEYS if key in self.meta)
        yield from re.findall(r"/(20\d\d/\d\d/\d\d)/", self.addresses.page)
        if (time := body.find("time")) is not None and time.closest("aside, nav, footer:not(article *)") is None:
            yield time.attr("datetime") or line(time)
        yield from (line(element) for element in classes.select(_DATE_CLASSES)[:1])

    def _pages(self) -> Iterator[dict[str, Any]]:
        return (entity for entity in self.entities if entity.get("@type") not in _NOT_THE_PAGE)

    def _stated(self, key: str) -> str:
        return next((value for entity in self._pages() if isinstance(value := entity.get(key), str)), "")


def _clean(text: str) -> str:
    return " ".join(visible(text[:1000]).split())


def _is_main_part(heading: str, title: str) -> bool:
    """Whether the title is the heading, with or without the name of a site or section."""
    heading, title = heading.casefold(), title.casefold()
    if title.startswith(heading):
        return title == heading or (bool(_SEPARATOR.match(title, len(heading))) and 4 * len(heading) > len(title))
    return heading in title and 2 * len(heading) > len(title) + 8


def json_ld(scripts: list[Element]) -> Iterator[Any]:
    for script in scripts:
        if "ld+json" in (script.attr("type") or "").lower() and (value := load_json(script.text)) is not None:
            yield value


def load_json(text: str) -> Any:
    """The value, or None where the text is not JSON or is too large or deep to be worth its memory."""
    if len(text) > 1_000_000 and text.count(",") + text.count("[") > 1_000_000:
        return None
    try:
        # Pages often leave raw line breaks inside strings.
        return msgspec.json.decode(text.replace("\n", " ").replace("\t", " "))
    except (ValueError, RecursionError):
        return None


def entities(values: list[Any]) -> Iterator[dict[str, Any]]:
    stack = values[::-1]
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict):
            yield value
            stack += (value[key] for key in ("mainEntity", "@graph") if key in value)


def _iso_date(text: str) -> str:
    for form in _DATE_FORMS if text else ():
        if match := re.search(form, text[:100].lower()):
            try:
                month = int(match["m"]) if match["m"].isdigit() else _MONTHS.index(match["m"]) + 1
                date = datetime.date(int(match["y"]), month, int(match["d"]))
            except ValueError:
                continue
            if 1900 < date.year < 2100 and date != datetime.date(1970, 1, 1):
                return date.isoformat()
    return ""
