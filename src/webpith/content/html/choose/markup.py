"""What an element says of itself, in the words that site generators use."""

import re
from functools import lru_cache

from turbohtml import Element

from webpith.content.html.render import grid
from webpith.content.strings import holds_any

COMMENTS = ".comment-body, .comment-copy, .comment-text, .comment-content"
BLOG_COMMENTS = ".comments-area, .commentlist, .comment-list:has(> .depth-1)"  # WordPress
ANY_COMMENTS = f"{BLOG_COMMENTS}, #comments, .comments, .comment-list, .comments-section, .comment-body"
BESIDE_A_POST = ".signature, .message-signature, .postprofile, .bbCodeBlock--quote, .ipsQuote, aside.quote"
RIGHTS = re.compile(r"©|copyright (?:©|\(c\)|\d{4})", re.IGNORECASE)

_BOX = re.compile(
    r"admonition|callout|custom-block|markdown-alert|notecard|starlight-aside|footnote|"
    r"(?:^| )(?:alert|hint|note|tip|warning)(?:$| )"
)
_BOILERPLATE = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation|header|footer)?|menu|sidebar|breadcrumbs?|pagination|pager|toc|footer|share|social|related|"
    r"feedback|newsletter|subscribe|promo|ads?|advert|toolbar|actions|edit|editsection|modal)(?![a-z])|cookie|consent"
)
_BOILERPLATE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog", "search", "menu"})
_BOILERPLATE_TAGS = frozenset({"nav", "footer", "aside", "form", "dialog"})
_SIDE_FORM = re.compile(r"search|comment|sign-?up|contact")
_CONTENT = re.compile(r"content|markdown")
_NOTICE = re.compile(r"consent|gdpr|cookies?[-_]?(?:bar|banner|not|law|pop|box|mess|info|wall|toast)|site-footer")
_PAGE_EDGE = re.compile(r"(?:^| |page-|md-|vp|nav)foot(?:er)?(?:$| )|colophon|copyright|pagination|breadcrumb|cookie")
_HAS_OWN_FOOTER = "blockquote, figure, article article, article + article, article:has(+ article)"
_AUTHOR = re.compile(r"author|user|creator|poster|nickname")
_PROFILE = re.compile(r"/u/|user|member|profile|people")


def _names(element: Element) -> str:
    # The id of a section, heading or definition is made of its words, and a manual may well be about cookies.
    is_worded = element.tag not in ("div", "ul", "td", "aside", "footer") or element.has_class("section")
    return f"{element.tag} {element.attr('class') or ''} {'' if is_worded else element.attr('id') or ''}".lower()


def is_main(element: Element) -> bool:
    return element.tag == "main" or element.attr("role") == "main"


def is_landmark(element: Element) -> bool:
    return element.tag == "article" or is_main(element)


def calls_itself_content(element: Element) -> bool:
    return element.tag != "body" and bool(_CONTENT.search(_names(element)))


def is_unit(element: Element, blocks: int) -> bool:
    """Whether a part of the element, which holds so many blocks, would make no sense without the rest."""
    tag = element.tag
    if tag in ("ul", "ol"):  # but not a list of posts or of product cards
        return blocks <= 2 * len(element.find_all("li"))
    if tag == "table":
        return not grid.is_layout(element, grid.rows_of(element))
    if tag == "tr":  # a name and its description, where the table is too plain to count as one of data
        return blocks == 2 and len(element.text) < 200
    if tag == "figure":
        return element.select_one("pre, table, math, blockquote") is not None
    if tag == "dl":
        return not element.matches(BESIDE_A_POST)
    if tag in ("p", "blockquote", "details") or element.attr("data-tab-set") is not None:
        return True
    return tag != "body" and blocks < 100 and _names_a_box(element.attr("class") or "")


@lru_cache(maxsize=1024)
def _names_a_box(names: str) -> bool:
    return _BOX.search(names) is not None


@lru_cache(maxsize=1024)
def _names_boilerplate(names: str) -> bool:
    return _BOILERPLATE.search(names) is not None


def is_boilerplate(element: Element) -> bool:
    names, role = _names(element), element.attr("role")
    if _names_a_box(names) or role in ("note", "doc-endnotes", "doc-footnote"):
        return False
    if element.matches("main form") and element.select_one("label") is not None:
        return _names_boilerplate(names) or bool(_SIDE_FORM.search(f"{names} {element.attr('id')} {role}"))
    return element.tag in _BOILERPLATE_TAGS or role in _BOILERPLATE_ROLES or _names_boilerplate(names)


def is_notice(element: Element) -> bool:
    """Whether it asks for consent or is the site's footer."""
    names = _names(element)
    return holds_any(names, ("consent", "gdpr", "cookie", "site-footer")) and bool(_NOTICE.search(names))


def is_page_edge(element: Element) -> bool:
    """A looser `is_notice`, which also takes any footer, breadcrumbs and links to the next page."""
    return bool(_PAGE_EDGE.search(_names(element))) and element.closest(_HAS_OWN_FOOTER) is None


def names_author(element: Element) -> bool:
    names = f"{element.attr('class')} {element.attr('itemprop')} {element.attr('rel')}".lower()
    return bool(_AUTHOR.search(names) or _PROFILE.search(element.attr("href") or ""))
