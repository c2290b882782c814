"""Turn each code block, whatever highlighted it, into one `<pre data-language>` that holds only the code."""

import re
from itertools import islice

from turbohtml import Element

from webpith.content.html.tree import (
    Classes,
    children,
    class_of,
    has_fewer_children,
    ids_within,
    is_in_page,
    line,
    next_element,
    parent,
    previous_element,
    targets,
)
from webpith.content.patterns import pattern

from .finding import NUMBER, counts_up, make_pre_elements
from .language import LANGUAGES, language_of
from .lines import displayed_text, mark_changes

__all__ = ["make_pre_elements", "normalise_code"]

_NOT_PLAIN = (
    "br, div, p, li, tr, button, pre, [class] + code, code ~ code, code + [class], [class*=line i], "
    "[class*=copy i], [class*=gutter], .ln, .lnt, "
    "[class*=select-none], [class*=twoslash], [style*=select], [aria-hidden], [data-line], [data-nosnippet], "
    "[data-change], [class$=dots], .cl, .row, .block, [style*=block], [class*=tooltip], [role], [popover]"
)
_CONTROLS = (
    "button, [role=button], clipboard-copy, .copybutton, .copy-button, .copy-btn, .line-numbers-rows, "
    ".code-toolbar > .toolbar, a.test-arrow, span[class$=dots]"
)
# What opens over a token. A `.tooltip` around another is the token itself.
_POP_UPS = (
    "[role=tooltip], [role=menu], [popover], .dropdown-menu, span > ul:has(> li > a[href]), .ttc, "
    ":is(.tooltip, .tooltiptext, .tooltip-text, .tooltip-content):not(:has([class*=tooltip], [role=tooltip])), "
    ".twoslash-popup-container, .twoslash-completion-list"
)
_NUMBERS = (
    "[class*=linen i], [class*=line-n i], [class*=line_n i], [class*=gutter], .ln, .lnt, .hljs-ln-numbers, "
    "[class*=select-none], [style*=user-select], [aria-hidden=true], [data-nosnippet]"
)
_DARK_THEME = "[class*=dark], [data-theme=dark]"
_CIRCLED = {str(number): chr(ord("①") + number - 1) for number in range(1, 21)}
_NUMBER_LITERAL = pattern(r"m[if]?|token.*|hljs-.*|pl-.*|cm-.*|dv|lit|go")
_FILLER = pattern("^[ \xa0]$", re.MULTILINE)  # gives an empty line its height
_COPY = r"copy|copied!?|copy (?:code|to clipboard)|复制|复制代码"
_COPY_LABEL = pattern(_COPY, re.IGNORECASE)
_CONTROL_LABEL = pattern(
    rf"(?:code:? ?)?(?:{_COPY}|select all|run|edit|try it|play|view raw|expand|[ⓘ?])?", re.IGNORECASE
)


def normalise_code(body: Element, classes: Classes) -> None:
    blocks = list(body.iter_elements("pre"))
    if blocks:
        mark_changes(body, classes)
    for callout in classes.select(("conum",)):
        _circle_callout(callout)
    previous = ""
    for pre in blocks:
        for block in _split_variants(pre) if is_in_page(pre) else ():
            _normalise_block(block)
            code = block.text
            if code == previous and _is_dark_copy(block):
                block.extract()
            previous = code


def _circle_callout(callout: Element) -> None:
    """Asciidoctor draws a number in a circle, and hides the `(1)` after it, which would read as code."""
    number, spelled = callout.attr("data-value") or "", next_element(callout)
    if number in _CIRCLED and spelled is not None and spelled.text.strip("()") == number:
        spelled.set_text(_CIRCLED[number])


def _is_dark_copy(pre: Element) -> bool:
    """Some highlighters write each block twice in a row, once for each colour scheme."""
    box, code, is_dark = pre, line(pre), pre.matches(_DARK_THEME)
    while (above := parent(box)) is not None and has_fewer_children(above, 12) and line(above) == code:
        box, is_dark = above, is_dark or above.matches(_DARK_THEME)
    before = previous_element(box)
    return is_dark and box.attr("data-tab-set") is None and before is not None and line(before) == code


def _split_variants(pre: Element) -> list[Element]:
    """Node's documentation puts the ESM and CommonJS forms of an example in one `<pre>`, with a switch."""
    variants = pre.select(":scope > input ~ code")
    if len(variants) < 2:
        return [pre]
    blocks = [Element("pre", None, [code]) for code in variants]
    pre.replace_with(*blocks)
    return blocks


def _normalise_block(pre: Element) -> None:
    language = language_of(pre)
    is_diff = False
    if pre.select_one(_NOT_PLAIN) is None:
        _remove_unnamed_numbers(pre)
    else:
        ids = ids_within(pre)
        pre.remove(f"{_CONTROLS}, {_POP_UPS}")
        _remove_labels(pre.select("[class*=copy i], [onclick]"), language)
        if pre.select_one(":scope > code") is not None:
            _remove_labels([child for child in children(pre) if child.tag != "code"], language)
        _remove_unnamed_numbers(pre)
        for number in pre.select(_NUMBERS):
            # Whitespace alone is indentation, unless it pads a gutter.
            if NUMBER.fullmatch(text := number.text) and (text.strip() or "gutter" in class_of(number)):
                number.extract()
        text, is_diff = displayed_text(pre)
        pre.set_text(text if language in ("diff", "patch") else _FILLER.sub("", text))
        pre.extend(targets(ids))
    badge = _remove_trim(pre, language)
    pre.attrs["data-language"] = "diff" if is_diff else badge or language


def _remove_labels(elements: list[Element], language: str) -> None:
    """Remove those that say no more than "Copy" and the name of the language."""
    for element in elements:
        words = list(islice(element.stripped_strings, 5))
        if 0 < len(words) < 5 and all(word.lower() == language or _COPY_LABEL.fullmatch(word) for word in words):
            element.extract()


def _remove_unnamed_numbers(pre: Element) -> None:
    """Line numbers of any class: like elements that count up from the start of the block, and are not literals."""
    if not next(pre.stripped_strings, "").isdecimal():
        return
    first = next((element for element in pre.select("span, i, b, a, em") if element.text.strip().isdecimal()), None)
    if first is None or _NUMBER_LITERAL.fullmatch(class_of(first)):
        return
    if first.matches("span:not([class])"):  # as Shiki's tokens are, but those have a colour and share no <div>
        numbers = pre.select("div > span:first-child:not([class], [style])")
    else:
        numbers = [element for element in pre.select(first.tag) if class_of(element) == class_of(first)]
    if counts_up([number.text for number in numbers]) and len(list(pre.stripped_strings)) > len(numbers):
        for number in numbers:
            number.extract()


def _remove_trim(pre: Element, language: str) -> str:
    """Remove buttons, gutters and language badges from the block's wrappers. Return the language on a badge."""
    badge = ""
    inside = pre
    for _ in range(8):
        wrapper = parent(inside)
        if wrapper is None or wrapper.tag not in ("div", "figure", "dd", "dl") or not has_fewer_children(wrapper, 12):
            break
        others = [child for child in children(wrapper) if child is not inside]
        for gutter in [other for other in others if _is_gutter(other, pre, len(others) == 1)]:
            others.remove(gutter.extract())
        if any(other.tag == "pre" or other.find("pre") is not None or len(other.text) > 200 for other in others):
            break
        for other in others:
            if other.tag in ("button", "clipboard-copy"):
                other.extract()
            elif other.tag in ("div", "span", "a", "header", "figcaption", "dt") or wrapper.has_class("codebox"):
                other.remove("button:not([role=tab]), [role=button], clipboard-copy")
                _remove_labels(other.select("[class*=copy i], [onclick], a"), "")
                words = " ".join(text for text in other.stripped_strings if not _CONTROL_LABEL.fullmatch(text)).lower()
                if words in LANGUAGES and not language:
                    language = badge = words
                if words in ("", language, "text", "txt", "plaintext") and other.text.strip():
                    other.extract()
        inside = wrapper
    return badge


def _is_gutter(element: Element, pre: Element, is_only_neighbour: bool) -> bool:
    if not next(element.stripped_strings, "x")[0].isdigit() or not NUMBER.fullmatch(element.text):
        return False
    if re.search(r"gutter|line-?n", class_of(element), re.IGNORECASE):
        return True
    numbers = " ".join(element.stripped_strings).split()
    stands_before = is_only_neighbour and next_element(element) is not None
    return stands_before and counts_up(numbers) and abs(len(numbers) - pre.text.strip().count("\n") - 1) <= 1
