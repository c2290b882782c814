"""For each language: which of a package's files hold its API, and how they are parsed and joined."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Literal

import msgspec

from webpith.content.versions import version_key

from .linking import Api, link
from .model import Module

Language = Literal["python", "typescript", "rust", "go", "service model"]
Files = dict[str, str]

NOT_SHIPPED_FOR_USE = r"_*tests?_*|fixtures|testdata|bench(?:es|marks?)?|node_modules|_?vendor(?:ed)?(?:-\w+)?|\.[^/]+"
_OUTSIDE_THE_API = re.compile(rf"(?:^|/)(?:{NOT_SHIPPED_FOR_USE})/")
_SOURCES: dict[Language, re.Pattern[str]] = {
    "python": re.compile(r"(?!(?:docs?|examples?)/|setup\.py)(?!(?:.*/)?(?:conftest|__main__)\.py).*\.py[ix]?"),
    "typescript": re.compile(
        r"(?!(?:.*/)?(?:compiled|locales?|examples?)/|ts\d|.*\.(?:min|test|spec)\.).*\.[cm]?[jt]s"
    ),
    "rust": re.compile(r"(?!examples/|build\.rs).*\.rs"),
    "go": re.compile(r"(?!(?:.*/)?_|.*_test\.go).*\.go"),
    "service model": re.compile(r".*/service-2\.json(?:\.gz)?"),
}
_DECLARATION = re.compile(r"\.d\.[cm]?ts$")
_CHARS_FOR_EACH_COMMENT = 5000
"""Declarations with fewer comments than this leave their documentation to the JavaScript."""
_LONG_COMMENT = 400
_LARGEST_SCRIPT = 1_000_000  # a larger one is a bundle


def is_source(language: Language, path: str) -> bool:
    # Python's frameworks offer their users a `test` package, as django.test does.
    inner = path.replace("/test/", "/") if language == "python" else path
    return bool(_SOURCES[language].fullmatch(path)) and not _OUTSIDE_THE_API.search(inner)


def without_copies(paths: Iterable[str]) -> list[str]:
    """Without the scripts that a declaration stands for, if a package has too many to read, and builds of one file."""
    known = dict.fromkeys(paths)
    is_large = len(known) > 3000

    def is_copy(path: str) -> bool:
        if found := re.search(r"(\.d)?\.([cm]?)([jt]s)$", path):
            stem = path[: found.start()]
            has_plain_form = bool(found[2]) and f"{stem}{found[1] or ''}.{found[3]}" in known
            return has_plain_form or (is_large and not found[1] and "dist/" in path)
        return False

    return [path for path in known if not is_copy(path)]


def parse_api(language: Language, package: str, version: str, files: Files) -> tuple[Api, list[str]]:
    """A package's API, and the files that could not be parsed. `files` includes its manifest."""
    sources = {path: text for path, text in sorted(files.items()) if is_source(language, path)}
    if language == "typescript":
        sources = _telling_scripts(sources)
    parse = _parser(language, package)
    modules, unparsed = [], []
    for path, text in sources.items():
        try:
            modules += parse(path, text)
        except (ValueError, RecursionError):
            unparsed.append(path)
    if language == "typescript":
        modules.sort(key=lambda module: module.is_addition)  # a name is cited where it is first declared
        _move_additions(modules)
        _name_entry_points(modules, package, files.get("package.json", "{}"))
    _mark_superseded(modules, version)
    return link(modules, "::" if language == "rust" else "."), unparsed


def _mark_superseded(modules: list[Module], version: str) -> None:
    """Such as pydantic.v1 in pydantic 2: an earlier API, kept for those who still migrate."""
    major = version_key(version)[0][:1]
    for module in modules:
        if (kept := re.match(r"(?:\w+\.)?v(\d{1,3})(?:[./]|$)", module.key)) and (int(kept[1]),) < major:
            for definition in module.definitions:
                definition.is_superseded = True


def _parser(language: Language, package: str) -> Callable[[str, str], list[Module]]:
    match language:
        case "python":
            from .python import parse_cython, parse_python

            return lambda path, text: (parse_cython if path.endswith(".pyx") else parse_python)(path, text)
        case "typescript":
            from .javascript import parse_javascript

            return partial(parse_javascript, package=_imported_name(package))
        case "rust":
            from .rust import parse_rust

            return partial(parse_rust, crate=package)
        case "go":
            from .go import parse_go

            return parse_go
        case "service model":
            from .service_models import parse_service_model

            return parse_service_model


def _telling_scripts(sources: Files) -> Files:
    """The declarations first, and then any other source that has something to add."""
    declarations = {path: text for path, text in sources.items() if _DECLARATION.search(path)}
    comments = sum(text.count("/**") for text in declarations.values())
    scripts = {path: text for path, text in sources.items() if len(text) < _LARGEST_SCRIPT}
    if comments * _CHARS_FOR_EACH_COMMENT <= sum(map(len, declarations.values())):
        return declarations | {path: text for path, text in scripts.items() if "/**" in text or not declarations}
    # The compiler drops the comment on an overloaded function's body, and declarations written by hand are often terse.
    known = {comment for text in declarations.values() for comment in _long_comments(text)}
    for path, text in scripts.items():
        if new := _long_comments(text) - known:
            declarations[path] = text
            known |= new
    return declarations


def _long_comments(text: str) -> set[str]:
    """Without the spaces that differ between a package's builds."""
    comments = (part.partition("*/")[0] for part in text.split("/**")[1:])
    return {"".join(comment.split()) for comment in comments if len(comment) > _LONG_COMMENT}


def _move_additions(modules: list[Module]) -> None:
    """What other files add to a module that says `export = X` is added to the namespace X."""
    wholes = {module.key: module for module in modules if "=" in module.exports}
    for module in modules:
        if module.is_addition and "=" not in module.exports and (whole := wholes.get(module.key)):
            module.exports = {}
            for definition in module.definitions:
                definition.name = f"{whole.exports['=']}.{definition.name}"


def _imported_name(package: str) -> str:
    name = package.removeprefix("@types/")
    return "@" + name.replace("__", "/") if name != package and "__" in name else name


def _name_entry_points(modules: list[Module], package: str, manifest_text: str) -> None:
    from .javascript import module_key

    try:
        manifest = msgspec.json.decode(manifest_text, type=dict[str, Any])
    except (ValueError, RecursionError):
        manifest = {}
    name, exports = _imported_name(package), manifest.get("exports")
    subpaths = exports if isinstance(exports, dict) and any(key[:1] == "." for key in exports) else {".": exports}
    main = [subpaths.get("."), *(manifest.get(key) for key in ("types", "typings", "main")), "index.js"]
    names: dict[str, str] = {}
    for subpath, targets in ({".": main} | {key: each for key, each in subpaths.items() if key != "."}).items():
        for target in _strings(targets):
            names.setdefault(module_key(target), name + subpath[1:])
    patterns = [(*key.split("*"), public) for key, public in names.items() if key.count("*") == 1]
    for module in modules:
        key = module.key
        # Without `exports`, any file can be imported; those at the top are meant to be.
        fallback = f"{name}/{key}" if exports is None and "/" not in key and name != "node" else ""
        for before, after, public in patterns:
            if key.startswith(before) and key.endswith(after):
                fallback = public.replace("*", key.removeprefix(before).removesuffix(after))
        module.public_name = module.public_name or names.get(key, fallback)


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop(0)
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
