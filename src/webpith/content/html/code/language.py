"""The language of a code block, as its markup states it."""

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Element

from webpith.content.html.tree import class_of, has_fewer_children, names
from webpith.content.patterns import pattern

LANGUAGES = names(
    "bash sh shell zsh console powershell bat python py python3 pycon javascript js jsx mjs cjs typescript ts tsx json "
    "jsonc yaml yml toml ini xml html css scss less sql graphql c cpp csharp cs java kotlin scala swift go rust ruby "
    "php perl lua r julia haskell elixir erlang clojure lisp scheme ocaml dart zig nix diff dockerfile makefile cmake "
    "nginx http markdown md latex tex vue svelte matlab fortran groovy protobuf hcl terraform objectivec vb asm"
)
_NO_LANGUAGE = names("default none text plain plaintext txt nohighlight auto undefined null generic output wrap")
_LANGUAGE_CLASS = pattern(
    r"(?:^|\s)(?:mw-highlight-lang-|highlight-source-|highlight-text-|language-|lang[-:]|brush:\s*|src-|"
    r"sourceCode\s+(?!numberSource)|(highlight-|syntax-|sp-))([A-Za-z][\w+#]*(?:-session|-c\b)?)"
)
_LANGUAGE_ATTRIBUTES = (
    "data-language", "data-lang", "data-code-language", "data-enlighter-language", "data-code-wrap", "language",
    "data-tagsearch-lang", "syntax",
)  # fmt: skip
_HUMAN_LANGUAGE = pattern(r"en|de|fr|es|it|pt|nl|ru|ja|ko|zh|[a-z]{2}-(?:[a-z]{2}|han[st])")
_STATES_LANGUAGE = ", ".join(f"[{name}]" for name in _LANGUAGE_ATTRIBUTES)


def language_of(pre: Element) -> str:
    inner = pre.find("code")
    wrappers = [above for above in islice(pre.ancestors, 7) if type(above) is Element]
    for distance, element in enumerate([inner or pre, pre, *wrappers]):
        if distance > 2 and (element.tag not in ("div", "figure") or not has_fewer_children(element, 8)):
            break
        stated = ""
        if element.matches(_STATES_LANGUAGE):
            stated = next((value for name in _LANGUAGE_ATTRIBUTES if (value := element.attr(name))), "").lower()
        if distance < 2:
            stated = stated or (element.attr("lang") or "").lower()
        # The same attributes also name a human language.
        if stated not in LANGUAGES and (distance > 1 or _HUMAN_LANGUAGE.fullmatch(stated)):
            stated = ""
        if found := stated or _language_in(class_of(element), distance < 2):
            return "" if found in _NO_LANGUAGE or not re.fullmatch(r"[a-z][\w+#.-]{0,24}", found) else found
    return ""


@lru_cache(maxsize=512)
def _language_in(classes: str, is_the_code: bool) -> str:
    for loose, name in _LANGUAGE_CLASS.findall(classes):
        name = name.lower()
        if not loose or name in LANGUAGES or name in _NO_LANGUAGE or "notranslate" in classes:
            return str(name)
    if is_the_code or re.search("highlight|code|syntax", classes):
        return next((name for name in classes.lower().split() if name in LANGUAGES), "")
    return ""
