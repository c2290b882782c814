"""npm, pnpm, Yarn and Bun: their lockfiles, package.json, and the registries that a project's settings name."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from .dependency import Dependency, Origin, Parser
from .yaml import parse_yaml

_NAME_AND_REST = re.compile(r"(@?[^@]+)(?:@(.*))?", re.S)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*+[}\]])')
_ORIGINS: dict[Origin, str] = {
    "workspace": r"workspace:",
    "path": r"file:|link:|portal:|[./]|~/",
    "git": r"git[+:@]|(?:github|gitlab|bitbucket|gist):|[\w.-]+/[\w.-]+(?:#|$)|https?://(?:codeload\.|\S+\.git\b)",
    "url": r"https?://",
}


class _Manifest(Struct):
    name: str = ""
    dependencies: dict[str, str] = {}
    devDependencies: dict[str, str] = {}
    optionalDependencies: dict[str, str] = {}
    peerDependencies: dict[str, str] = {}


class _NpmEntry(Struct):
    name: str = ""
    version: str = ""
    resolved: str | bool = ""
    link: bool = False


class _NpmLock(Struct):
    lockfileVersion: float | str
    packages: dict[str, _NpmEntry] = {}
    dependencies: dict[str, _NpmEntry] = {}


class _PnpmVersion(Struct):
    version: str
    specifier: str = ""


class _PnpmImporter(Struct):
    dependencies: dict[str, _PnpmVersion | str] = {}
    devDependencies: dict[str, _PnpmVersion | str] = {}
    optionalDependencies: dict[str, _PnpmVersion | str] = {}


class _PnpmPackage(Struct):
    resolution: dict[str, Any] = {}


class _PnpmLock(_PnpmImporter, kw_only=True):
    lockfileVersion: str
    importers: dict[str, _PnpmImporter] = {}
    packages: dict[str, _PnpmPackage] = {}


class _YarnSettings(Struct):
    npmRegistryServer: str = ""
    npmScopes: "dict[str, _YarnSettings]" = {}


def _split(descriptor: str) -> tuple[str, str]:
    """`@scope/name@^1` as name and range."""
    found = _NAME_AND_REST.fullmatch(descriptor)
    return (found[1], found[2] or "") if found else (descriptor, "")


def _origin(reference: str) -> Origin:
    return next((origin for origin, start in _ORIGINS.items() if re.match(start, reference)), "registry")


def _unaliased(reference: str) -> tuple[str, str]:
    """The other package that `npm:other@^1` names, if any, and the range or version."""
    rest = reference.removeprefix("npm:")
    return _split(rest) if rest != reference and not re.match(r"[\d^~<>=*]", rest) else ("", rest)


def _locked(name: str, reference: str, address: str = "", **more: Any) -> Dependency:
    """`reference` is a version, or whatever stands in its place. `address` is where the archive came from."""
    other, version = _unaliased(reference)
    origin = _origin(version)
    if origin == "registry" and address and _origin(address) != "url":
        origin = _origin(address)
    number = version if version[:1].isdecimal() else ""
    more["published_as"] = other or more.get("published_as", "")
    return Dependency(name, number, origin=origin, registry=address if "://" in address else "", **more)


def package_json(text: str) -> list[Dependency]:
    file = msgspec.json.decode(text, type=_Manifest)
    found = [Dependency(file.name, origin="workspace")] if file.name else []
    for group in (file.dependencies, file.devDependencies, file.optionalDependencies, file.peerDependencies):
        for name, reference in group.items():
            other, wanted = _unaliased(reference.strip())
            found.append(Dependency(name, "", wanted, _origin(wanted), published_as=other))
    return found


def npm_lock(text: str) -> list[Dependency]:
    lock = msgspec.json.decode(text, type=_NpmLock)
    found = []
    for path, entry in (lock.packages or {f"node_modules/{k}": v for k, v in lock.dependencies.items()}).items():
        folder, separator, name = path.rpartition("node_modules/")
        if separator:
            address = entry.resolved if isinstance(entry.resolved, str) else ""
            version = "workspace:" if entry.link else entry.version
            found.append(_locked(name, version, address, folder=folder.rstrip("/"), published_as=entry.name))
    return found


def pnpm_lock(text: str) -> list[Dependency]:
    lock = msgspec.convert(parse_yaml(text), _PnpmLock)
    found = []
    for folder, importer in (lock.importers or {".": lock}).items():
        for name, entry in (importer.dependencies | importer.devDependencies | importer.optionalDependencies).items():
            pin = entry if isinstance(entry, _PnpmVersion) else _PnpmVersion(entry)
            version = re.split("[(]" if isinstance(entry, _PnpmVersion) else "[(_]", pin.version)[0]
            if pin.specifier.startswith("npm:"):
                version = "npm:" + version.lstrip("/")
            elif _origin(pin.specifier) != "registry":
                version = pin.specifier
            found.append(_locked(name, version, folder="" if folder == "." else folder))
    for key, package in lock.packages.items():
        old_form = re.fullmatch(r"/((?:@[^/]+/)?[^/@]+)/(\d[^_]*).*", key)
        name, version = old_form.groups() if old_form else _split(key.lstrip("/").partition("(")[0])
        found.append(_locked(name, version, str(package.resolution.get("tarball", ""))))
    return found


def yarn_lock(text: str) -> list[Dependency]:
    """Yarn 1 has a format of its own and later ones write YAML, but the lines that matter differ only by a colon."""
    entries: list[tuple[str, dict[str, str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not line[0].isspace() and line.rstrip().endswith(":"):
            entries.append((line.rstrip()[:-1], {}))
        elif not line[0].isspace() or not entries:
            raise ValueError(f"line {number} is not part of an entry")
        elif field := re.match(r'  (version|resolved|resolution):? +"?([^"\s]+)', line):
            entries[-1][1][field[1]] = field[2]
    found = []
    for descriptors, fields in entries:
        if "version" not in fields:
            raise ValueError(f"`{descriptors[:60]}` has no version")
        for descriptor in descriptors.split(",") if descriptors != "__metadata" else ():
            name, reference = _split(descriptor.strip(' "'))
            other, wanted = _unaliased(reference)
            version = fields["version"] if _origin(wanted) == "registry" else wanted
            found.append(_locked(name, version, fields.get("resolved", ""), requirement=wanted, published_as=other))
    return found


def bun_lock(text: str) -> list[Dependency]:
    class Lock(Struct):
        lockfileVersion: float | str
        workspaces: dict[str, _Manifest] = {}
        packages: dict[str, tuple[Any, ...]] = {}

    lock = msgspec.json.decode(_TRAILING_COMMA.sub(lambda found: found[1] or "", text), type=Lock)
    folders = {workspace.name: folder for folder, workspace in lock.workspaces.items()} | {"": ""}
    found = []
    for key, entry in lock.packages.items():
        *parents, name = re.findall(r"(?:@[^/]+/)?[^/]+", key) or [""]
        other, version = _split(str(entry[0]) if entry else "")
        address = entry[1] if len(entry) > 1 and isinstance(entry[1], str) else ""
        folder = folders.get("/".join(parents))
        found.append(_locked(name, version, address, folder=folder, published_as="" if other == name else other))
    return found


def _registries(addresses: dict[str, Any]) -> list[Dependency]:
    """From each scope, or the empty one, to its registry."""
    return [
        Dependency(f"@{scope.lstrip('@')}/*" if scope else "*", registry=str(address))
        for scope, address in addresses.items()
        if address
    ]


def npmrc(text: str) -> list[Dependency]:
    setting = r"""^[ \t]*"?(?:(@[\w.~-]+):)?registry"?[ \t=]+["']?([^\s"';]+)"""
    return _registries(dict(re.findall(setting, text, re.M)))


def yarn_settings(text: str) -> list[Dependency]:
    file = msgspec.convert(parse_yaml(text), _YarnSettings)
    return _registries({scope: each.npmRegistryServer for scope, each in (file.npmScopes | {"": file}).items()})


def bun_settings(text: str) -> list[Dependency]:
    class Install(Struct):
        registry: str | dict[str, Any] = ""
        scopes: dict[str, str | dict[str, Any]] = {}

    install = msgspec.convert(msgspec.toml.decode(text).get("install", {}), Install)
    named = install.scopes | {"": install.registry}
    return _registries({scope: each if isinstance(each, str) else each.get("url") for scope, each in named.items()})


LOCKFILES: dict[str, Parser] = {
    "pnpm-lock.yaml": pnpm_lock,
    "yarn.lock": yarn_lock,
    "bun.lock": bun_lock,
    "npm-shrinkwrap.json": npm_lock,
    "package-lock.json": npm_lock,
}
MANIFESTS: dict[str, Parser] = {
    "package.json": package_json,
    ".npmrc": npmrc,
    ".yarnrc": npmrc,
    ".yarnrc.yml": yarn_settings,
    "bunfig.toml": bun_settings,
}
