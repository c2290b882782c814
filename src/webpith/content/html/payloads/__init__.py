"""Recover a page whose text is only in the data that its scripts would draw."""

import re
from collections.abc import Iterator

from turbohtml import Element, Text, parse_fragment

from webpith.content.html.embedded import remove_non_text
from webpith.content.html.tree import line, prose_length
from webpith.content.html.walls import LOADING, NEEDS_SCRIPTS
from webpith.content.markdown.html import markdown_to_html

from . import flight, state
from .budget import CUT, MAX_DATA, MAX_HTML

_LEAST = 80
_RECOVERED = "The text was recovered from data embedded in the page; via=browser shows what its scripts draw."
_TOO_LARGE = "The embedded data is too large to read whole, so the end of the text may be missing."


def recover(body: Element, scripts: list[Element], templates: list[Element], visible: int) -> list[str]:
    """Add the richest embedded content to the page, if it says much more than the `visible` characters do.

    Returns the notes that say so, or none if nothing was added.
    """
    # With no heading or main text of its own, all that a page shows is notices and placeholders.
    own = body.select_one("h1, main p, article p")
    if (main := body.select_one("main, [role=main]")) is not None and main.find("h1") is not None:
        visible = min(visible, len(line(main)))
    is_placeholder = own is None or _is_notice(line(own))
    best, most = None, max(_LEAST, visible // 2 if is_placeholder else 2 * visible)
    teaser, is_cut = _teaser(body), False
    for html in _candidates(body, scripts, templates):
        goes_on = best is None and teaser and teaser in html
        needed = min(most, visible + _LEAST) if goes_on else most
        if len(html) > needed:
            content = parse_fragment(html[:MAX_HTML].encode(errors="replace").decode(), positions=False)
            remove_non_text(content.remove("noscript"))
            length = prose_length(content, 100_000)
            if length > needed and not _is_rendered(body, content):
                # A later, less structured source must be far richer to displace this one.
                best, most = content, 2 * length
                is_cut = len(html) > MAX_HTML or CUT in html
    if best is None:
        return []
    _place(body, best)
    is_cut = is_cut or sum(len(script.text) for script in scripts) > MAX_DATA
    return [_RECOVERED, _TOO_LARGE] if is_cut else [_RECOVERED]


def _is_rendered(body: Element, content: Element) -> bool:
    """Whether the server has drawn this content already. A teaser shows only its start."""
    main = body.select_one("main, [role=main], article")
    if main is None or main.find("h1") is None or main.select_one("p, pre") is None:
        return False
    shown, embedded = (re.findall(r"\w+", " ".join(part.stripped_strings).lower()) for part in (main, content))
    known = set(shown)
    if sum(word in known for word in embedded) > 0.7 * len(embedded):
        return True
    # Source is longer than what it draws, by its imports and tags. A teaser has no code, tables or sections.
    is_structured = main.select_one("pre, table, h2 ~ p") is not None
    return is_structured and len(known.intersection(embedded)) > 0.7 * len(known)


def _is_notice(text: str) -> bool:
    return len(text) < 100 and bool(LOADING.fullmatch(text) or NEEDS_SCRIPTS.search(text))


def _teaser(body: Element) -> str:
    """The start of an article of which only a paragraph or two are shown."""
    shown = body.select("article p, main p")
    return opening if 0 < len(shown) < 3 and len(opening := line(shown[0])[:40]) == 40 else ""


def _shows_a_listing(body: Element) -> bool:
    """Links count for nothing as prose, yet a page of them under its own heading is complete."""
    content = body.select_one("main, [role=main]") or (body if body.find("h1") else None)
    if content is None:
        return False
    around = content.select(":is(nav, header, footer, aside):not(nav *, header *, footer *, aside *)")
    return _word_count(content) - sum(map(_word_count, around)) > 150


def _word_count(element: Element) -> int:
    return sum(text.count(" ") + 1 for text in element.stripped_strings)


def _candidates(body: Element, scripts: list[Element], templates: list[Element]) -> Iterator[str]:
    if _shows_a_listing(body):
        yield state.structured_data_to_html(scripts)
        return
    rows = flight.rows(scripts)
    if rows:
        yield flight.to_html(rows)
        yield state.to_html([flight.component_data(rows)])
    yield state.to_html(state.embedded_values(body, scripts))
    yield state.structured_data_to_html(scripts)
    for script in scripts[:200]:
        if "markdown" in (script.attr("type") or ""):
            yield markdown_to_html(script.text)
    for template in templates[:50]:
        if template.select_one("h1, article") is not None and "{{" not in template.text:
            yield template.inner_html


def _place(body: Element, content: Element) -> None:
    blocks = "h1, h2, h3, p, li, pre"
    recovered = {line(block) for block in content.select(blocks)}
    opening = line(content)[:3000]
    for block in body.select(blocks):
        text = line(block)
        if text in recovered or (len(text) > 40 and text.rstrip(".… ") in opening):
            block.extract()
    for node in [node for node in body.descendants if type(node) is Text and _is_notice(node.data.strip())]:
        node.extract()
    content.tag = "div" if content.find("main") or content.find("article") else "article"
    heading = body.find("h1")
    if heading is not None and content.find("h1") is None and heading.closest("nav, body > header") is None:
        content.insert(0, heading)
    main = body.select_one("main, [role=main]")
    if main is not None:
        main.append(content)
    else:
        footer = body.select_one("footer")
        holder = content if content.find("main") else Element("main", None, [content])
        footer.insert_before(holder) if footer is not None else body.append(holder)
