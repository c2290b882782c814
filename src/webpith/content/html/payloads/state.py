"""Articles inside JSON: `__NEXT_DATA__`, Nuxt, SvelteKit, Remix, Inertia, Discourse, JSON-LD and their like."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any

from turbohtml import Element, unescape

from webpith.content.html.metadata import entities, json_ld, load_json
from webpith.content.markdown.html import markdown_to_html
from webpith.content.patterns import pattern

from . import mdx, rich_text
from .budget import MAX_DATA, Output

_ASSIGNMENT = pattern(
    r"\s*(?:(?:window|self)\.|var |let |const )_\w{2,40}\s*=\s*"
    r"""(?:JSON\.parse\(|\(function\([^)]*\)\{[^{]{0,2000}?return )?(?=[{\["])"""
)
_STRING_OR_NAME = pattern(r'"(?:[^"\\]++|\\.)*+"?|(void 0|![01]|(?<![\w.])[A-Za-z_$][\w$]*+)(\s*+:)?')
_CONTENT_KEY = pattern(
    r"body|content|html|markdown|^mdx?$|text$|cooked|rendered|^source$|^raw$|description|answer|paragraph|^value$|abstract|"
    r"^intro|^lead$|^steps$"
)
_HEADING_KEYS = ("title", "headline", "heading", "question", "name")
_NOT_THE_PAGE = pattern(
    r"i18n|intl|messages|translation|locale|dictionar|strings|labels|config|settings|cookie|consent|seo|^meta|"
    r"footer|^nav|menu|sidebar|related|recommend|^prev|^next(?:post|page|article)?$|banner|modal|error|css|style"
)
_MARKUP = pattern(r"</(?:p|h[1-6]|li|pre|div|td|a|em|strong|code|span)>|<br\s*/?>")
_MARKDOWN = pattern(r"^(?:#{1,6} |```)", re.MULTILINE)
_SENTENCE = pattern(r"(?:[^\W\d]+,? ){4}|[\u3040-\u9fff\uac00-\ud7af\u0e00-\u0e7f]{8}")
_PROGRAM = pattern(r"function ?\(|=>|[;{]\s*[\w-]+:\s*\w+;|^\s*<svg")


def embedded_values(body: Element, scripts: list[Element]) -> Iterator[Any]:
    room = MAX_DATA
    for script in scripts:
        kind, text = script.attr("type") or "", script.text
        if "ld+json" in kind or len(text) > room:
            continue
        if "json" in kind:
            room -= len(text)
            value = load_json(text)
            yield _revive(value) if script.attr("id") == "__NUXT_DATA__" and isinstance(value, list) else value
        elif assignment := _ASSIGNMENT.match(text):
            room -= len(text)
            yield _literal(text[assignment.end() :])
    for holder in body.select("[data-preloaded], [data-page^='{'], [data-react-props]")[:5]:
        text = holder.attr("data-preloaded") or holder.attr("data-page") or holder.attr("data-react-props") or ""
        yield load_json(text[:MAX_DATA])


def _literal(source: str) -> Any:
    """The value at the start of the source: JSON, or JavaScript with bare keys. Its variables become null."""
    decoder = json.JSONDecoder()
    with suppress(ValueError, RecursionError):
        return decoder.raw_decode(source)[0]
    with suppress(ValueError, RecursionError):
        return decoder.raw_decode(_STRING_OR_NAME.sub(_as_json, source, 200_000))[0]
    return None


def _as_json(token: re.Match[str]) -> str:
    if token[2]:
        return f'"{token[1]}":'
    return "null" if token[1] and token[1] not in ("true", "false") else token[0]


def _revive(table: list[Any]) -> Any:
    """Nuxt stores one flat list, in which objects and arrays hold indexes."""
    values: list[Any] = [type(item)() if isinstance(item, dict | list) else item for item in table]

    def at(index: Any) -> Any:
        return values[index] if type(index) is int and 0 <= index < len(values) else None

    for item, value in zip(table, values, strict=True):
        if isinstance(item, dict):
            value.update({key: at(index) for key, index in item.items()})
        elif isinstance(item, list):
            value.extend(map(at, item))
    return values[:1]


def to_html(values: Iterator[Any] | list[Any]) -> str:
    """Every passage of content in the values, in order, under the titles that go with them."""
    collector = _Collector()
    for value in values:
        collector.collect(value, "", 0)
    return collector.output.html() if collector.length > 120 or collector.passages > 2 else ""


class _Collector:
    def __init__(self) -> None:
        self.output = Output()
        self.length = self.passages = 0
        self._seen: set[str] = set()
        self._visited: dict[int, Any] = {}  # holds each value, so that its id is not used again
        self._headings: list[str] = []
        self._level = 1

    def collect(self, value: Any, key: str, depth: int) -> None:
        if not self.output.allows(2 * depth):
            return
        if isinstance(value, str):
            self._collect_string(value, key, depth)
        elif isinstance(value, dict | list) and id(value) not in self._visited:
            self._visited[id(value)] = value
            if rich_text.is_document(value):
                self._add(rich_text.to_html(value))
            elif isinstance(value, list):
                for item in value:
                    self.collect(item, key, depth + 1)
            else:
                self._collect_object(value, depth)

    def _collect_object(self, value: dict[str, Any], depth: int) -> None:
        title = next((value[key] for key in _HEADING_KEYS if key in value), None)
        title = title.get("rendered") if isinstance(title, dict) else title
        waiting = len(self._headings)
        if isinstance(title, str) and 0 < len(title) < 200:
            self._headings.append(title)
        for key, item in value.items():
            language = value.get("language") or value.get("lang")
            is_code = key == "code" and isinstance(item, str) and ("\n" in item or (language and len(item) > 8))
            if is_code and not mdx.is_compiled(item):
                self._add(rich_text.code_block(item, language))
            elif not _NOT_THE_PAGE.search(name := key.lower()):
                self.collect(item, name, depth + 1)
        del self._headings[waiting:]

    def _collect_string(self, text: str, key: str, depth: int) -> None:
        if text.startswith(('{"', '[{"')) and (inner := load_json(text)) is not None:
            self.collect(inner, key, depth + 1)
        elif mdx.is_compiled(text):
            self._add(mdx.to_html(text))
        elif len(text) >= 30 and text not in self._seen and _SENTENCE.search(text, 0, 3000):
            is_marked_up = bool(_MARKUP.search(text) or _MARKDOWN.search(text))
            if is_marked_up or (_CONTENT_KEY.search(key) and not _PROGRAM.search(text, 0, 500)):
                self._seen.add(text)
                self._add(text_to_html(text))
        elif (
            self.passages
            and key in ("body", "paragraphs", "text")
            and text.endswith((".", "。"))
            and text not in self._seen
        ):
            self._add(text_to_html(text))  # a short sentence amid an article

    def _add(self, html: str) -> None:
        words = re.sub(r"<[^<>]*>|\W", "", html[:600])[:60]
        if not words or (len(words) == 60 and words in self._seen):  # the same article as HTML and as markdown
            return
        self._seen.add(words)
        for title in self._headings[-1:]:
            if "<h1" not in html[:200]:
                self.output.add(f"<h{self._level}>{escape(unescape(title))}</h{self._level}>")
            self._level = 2
        self._headings.clear()
        self.output.add(f"<div>{html}</div>")
        self.passages += 1
        self.length += len(html)


def text_to_html(text: str) -> str:
    """A string of unknown kind: HTML, markdown or plain paragraphs."""
    if _MARKUP.search(text) and (text.lstrip().startswith("<") or not _MARKDOWN.search(text)):
        return text
    if "&lt;/p&gt;" in text:
        return unescape(text)
    is_markdown = _MARKDOWN.search(text) or "\n\n" in text
    return markdown_to_html(text if is_markdown else text.replace("\n", "\n\n"))


def structured_data_to_html(scripts: list[Element]) -> str:
    """The article, questions and answers, recipe or product that JSON-LD describes."""
    output = Output()
    for entity in entities([*json_ld(scripts)]):
        if entity.get("@type") not in ("Organization", "WebSite", "Person", "WebPage", "WebApplication"):
            _write_entity(entity, output, 0)
    return output.html()


def _write_entity(value: Any, output: Output, depth: int) -> None:
    if not output.allows(20 * depth):
        return
    if isinstance(value, str):
        output.add(f"<div>{text_to_html(value)}</div>")
    elif isinstance(value, list):
        for item in value:
            _write_entity(item, output, depth + 1)
    elif isinstance(value, dict):
        parts = [value[key] for key in _ENTITY_PARTS if value.get(key)]
        text = value.get("articleBody") or value.get("text") or value.get("reviewBody")
        # A description alone is a teaser, unless describing is what the page is for.
        if not text and (parts or value.get("@type") in ("Product", "JobPosting", "Event", "Course")):
            text = value.get("description")
        title = value.get("headline") or value.get("name")
        if isinstance(title, str) and (text or parts) and not (depth and str(text).startswith(title.rstrip(".…"))):
            tag = "h2" if depth or value.get("@type") == "Question" else "h1"
            output.add(f"<{tag}>{escape(unescape(title))}</{tag}>")
        _write_entity([text, *parts], output, depth + 1)


_ENTITY_PARTS = (
    "recipeIngredient", "recipeInstructions", "step", "acceptedAnswer", "suggestedAnswer", "liveBlogUpdate", "comment",
)  # fmt: skip
