"""The library's typed keywords and its public names, as Python source."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from msgspec import Struct, inspect

import webpith
from webpith.operations.cache import CacheOptions
from webpith.operations.status import StatusOptions
from webpith.options import parameters
from webpith.system.settings import Settings
from webpith.tools.table import TOOLS

NOTICE = "Written by scripts/generate.py: edit the declarations, not this file."
OPTIONS = [*(tool.options for tool in TOOLS), StatusOptions, CacheOptions]
POSITIONAL = {"DocsOptions": ("source", "query"), "StatusOptions": ()}  # for the others, the first option
PATHS = {"out", "folder", "bundle", "compile", "ranking", "home", "pages_dir", "project", "ca_file", "browser_path"}
PLAIN = {inspect.StrType: "str", inspect.IntType: "int", inspect.FloatType: "float", inspect.BoolType: "bool"}
NAMES = {
    "call": ["Progress"],
    "content.html": ["Extraction", "extract"],
    "document": ["Anchor", "Document"],
    "errors": ["Code", "Failure", "Problem", "WebpithError"],
    "operations.cache": ["CacheReport"],
    "operations.fetch.results": ["Page"],
    "operations.status": ["Status"],
    "sync": ["SyncWeb"],
    "system.settings": ["Settings"],
    "web": ["Web"],
}


def annotation(kind):
    if isinstance(kind, inspect.Metadata):
        return annotation(kind.type)
    if isinstance(kind, inspect.LiteralType):
        return f"Literal{list(kind.values)}"
    if isinstance(kind, inspect.CollectionType):
        return f"Iterable[{annotation(kind.item_type)}]"
    return PLAIN.get(type(kind), "Mapping[str, Any]")


def typed_dict(name, base, struct, positional=()):
    lines = [f"class {name}({base}, total=False):"]
    for parameter in parameters(struct).values():
        if parameter.name not in positional:
            kind = annotation(parameter.type)
            path = " | PathLike[str]" if kind == "str" and parameter.name in PATHS else ""
            lines += [f"    {parameter.name}: {kind}{path} | None", f'    """{parameter.description}."""']
    return "\n".join(lines)


def keywords_name(options):
    return options.__name__.replace("Options", "Keywords")


def keywords():
    opening = f'''"""The keywords of `Web` and its methods, for type checkers and editors.\n\n{NOTICE}\n"""
from asyncio import Event
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypedDict

from .call import Progress

class CallKeywords(TypedDict, total=False):
    progress: Callable[[Progress], object] | None
    """Is called with each step of the work."""
    cancel: Event | None
    """Set it to stop the work and get what is finished."""
'''
    classes = [typed_dict("SettingsKeywords", "TypedDict", Settings)]
    for options in OPTIONS:
        positional = POSITIONAL.get(options.__name__, options.__struct_fields__[:1])
        classes.append(typed_dict(keywords_name(options), "CallKeywords", options, positional))
    return formatted("\n".join([opening, *classes]))


def exports():
    """Beside the names above: the keywords, and every struct in an operation's `results` module."""
    homes = {name: home for home, names in NAMES.items() for name in names}
    homes |= dict.fromkeys(["SettingsKeywords", *map(keywords_name, OPTIONS)], "keywords")
    for path in sorted(Path(webpith.__file__).parent.glob("operations/*/results.py")):
        module = import_module(f"webpith.{(home := f'operations.{path.parent.name}.results')}")
        for name, value in vars(module).items():
            if isinstance(value, type) and issubclass(value, Struct) and value.__module__ == module.__name__:
                homes.setdefault(name, home)
    homes = dict(sorted(homes.items()))
    imports = "".join(f"    from .{home} import {name}\n" for name, home in homes.items())
    return formatted(
        f'"""The public names, and the module of each.\n\n{NOTICE}\n"""\n'
        "from typing import TYPE_CHECKING\n"
        f"if TYPE_CHECKING:\n{imports}\n__all__ = {list(homes)}\nHOMES = {homes}\n"
    )


def formatted(source):
    for arguments in (["check", "--fix-only", "--select=I,RUF022"], ["format"]):
        command = [sys.executable, "-m", "ruff", *arguments, "--quiet", "--stdin-filename=src/webpith/generated.py"]
        root = Path(__file__).parents[1]
        source = subprocess.run(
            command, input=source, capture_output=True, encoding="utf-8", cwd=root, check=True
        ).stdout
    return source
