"""pkg.go.dev: the module from the Go module proxy, and the package's documentation from its page."""

import re

from msgspec import Struct

from webpith.content.versions import version_key
from webpith.errors import WebpithError
from webpith.sites.api import Api, changed, missing, quoted
from webpith.sites.shapes.package import Package, flagged
from webpith.sites.shapes.writer import Body
from webpith.system.net.urls import Url

from .readme import repository_readme

# The standard library is no module, and its first element has no dot.
PATH = r"(?:/mod)?/(?P<path>[\w-]+(?:\.[\w-]+)+(?:/[\w.~-]+)*)(?:(?:@|%40)(?P<version>[^/]+)(?P<inner>/.+)?)?"
PROBE = "https://pkg.go.dev/golang.org/x/text"


class Info(Struct, rename="pascal"):
    version: str
    time: str = ""
    origin: dict[str, str] = {}


class Licence(Struct):
    types: list[str] = []


class Module(Struct):
    repoUrl: str = ""
    licenses: list[Licence] = []
    readme: dict[str, str] = {}


async def read(api: Api, url: Url, path: str, version: str, inner: str) -> Package | None:
    if "tab=" in url.query:
        return None
    page = api.optional("The documentation", api.page(url.href, ".Documentation-content"))
    module, latest = await _find_module(api, path, version)
    version = "" if version == "latest" else version
    info = latest
    if version and version != latest.version:
        described = await api.optional("", api.json(_proxy(module, f"@v/{version}.info"), Info))
        info = described or Info(version)
    params = {"version": info.version, "readme": "true", "licenses": "true"}
    details = api.optional("The licence", api.json(f"https://pkg.go.dev/v1/module/{quoted(module)}", Module, params))
    newest_mod = api.optional("The latest go.mod", _go_mod(api, module, latest.version))
    go_mod = await (newest_mod if info is latest else _go_mod(api, module, info.version))

    about = await details or Module()
    hosted = re.match(r"(git(?:hub|lab)\.com/[^/]+/[^/]+)/?(.*?)(?:/?\bv\d+)?$", module)
    repository = (
        info.origin.get("URL")
        or latest.origin.get("URL")
        or about.repoUrl
        or (f"https://{hosted[1]}" if hosted else "")
    )
    readme = None
    if path + inner == module:
        folder = latest.origin.get("Subdir") or (hosted[2] if hosted else "")
        tag = f"{folder}/{info.version.removesuffix('+incompatible')}".lstrip("/")
        if text := about.readme.get("contents"):
            readme = Body(text, base=f"{repository}/blob/{tag}/{folder}".rstrip("/") + "/" if hosted else "")
        else:
            readme = await api.optional(
                "The README", repository_readme(api, repository, [tag, info.origin.get("Hash", "")], folder)
            )
    requires = _directives(go_mod or "", "require")
    shown = await page
    if shown and not shown.document.markdown.strip():
        shown = None
        api.notes.append("The page has no documentation of a package; whole=true shows what it has.")
    return Package(
        name=path + inner,
        version=info.version,
        warnings=_warnings(await newest_mod or go_mod or "", info.version),
        latest=latest.version,
        published=info.time,
        licence=", ".join(dict.fromkeys(name for licence in about.licenses for name in licence.types)),
        repository=repository,
        facts={
            "Module": path + inner != module and module,
            "Go": [line for line, _ in _directives(go_mod or "", "go")],
        },
        dependencies=None
        if go_mod is None
        else {
            "Dependencies": [line for line, comment in requires if "indirect" not in comment],
            "Indirect": [line for line, comment in requires if "indirect" in comment],
        },
        readme=readme,
        reference=shown.document if shown else None,
    )


def _proxy(module: str, rest: str) -> str:
    path = re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", quoted(f"{module}/{rest}", "/@+"))
    return f"https://proxy.golang.org/{path}"


async def _find_module(api: Api, path: str, version: str) -> tuple[str, Info]:
    """A package's path does not say where its module's ends, so the longest that the proxy knows is taken."""
    parts = path.split("/")
    shortest = 3 if parts[0] == "github.com" else 1
    for module in ("/".join(parts[:length]) for length in range(len(parts), shortest - 1, -1)):
        try:
            return module, await api.json(_proxy(module, "@latest"), Info)
        except WebpithError as error:
            if error.code != "not_found":
                raise
    if version.startswith("v"):
        return path, await api.json(_proxy(path, f"@v/{version}.info"), Info)
    raise missing(f"The Go module proxy knows no module for {path}.")


async def _go_mod(api: Api, module: str, version: str) -> str:
    text = await api.text(_proxy(module, f"@v/{version}.mod"))
    if not _directives(text, "module"):
        raise changed("go.mod names no module")
    return text


def _directives(go_mod: str, verb: str) -> list[tuple[str, str]]:
    """Each line of that kind, alone or in a block, with the comments above and after it."""
    found, block, above = [], "", ""
    for line in go_mod.splitlines():
        code, _, comment = (part.strip() for part in line.partition("//"))
        if not code:
            above = f"{above} {comment}" if comment else ""
            continue
        kind, rest = (block, code) if block else (code.split()[0], code.partition(" ")[2].strip())
        if code.endswith("(") or code == ")":
            block = code.rstrip("() \t")
        elif kind == verb:
            found.append((rest, f"{above} {comment}".strip()))
        above = ""
    return found


def _warnings(latest_go_mod: str, version: str) -> list[str]:
    """A module's latest go.mod speaks for all of its versions."""
    comments = (comment for _, comment in _directives(latest_go_mod, "module"))
    warnings = [
        flagged("Deprecated", text.partition("Deprecated:")[2].strip()) for text in comments if "Deprecated:" in text
    ]
    for versions, why in _directives(latest_go_mod, "retract"):
        ends = re.findall(r"v[^\s,\]\"]+", versions)
        if ends and version_key(ends[0]) <= version_key(version) <= version_key(ends[-1]):
            warnings.append(flagged("Retracted", why))
    return warnings
