"""uv, Poetry, PDM, Pipenv, pylock.toml, requirements files, pyproject.toml and conda's environment.yml."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct
from packaging.requirements import InvalidRequirement, Requirement

from .dependency import Dependency, Origin, Parser
from .yaml import parse_yaml

_ORIGINS: dict[str, Origin] = {"git": "git", "vcs": "git", "workspace": "workspace", "virtual": "workspace"}
_ORIGINS |= {"path": "path", "directory": "path", "editable": "path", "file": "path", "url": "url", "archive": "url"}
_INDEX_OPTION = re.compile(r"(?:-[if]|--index-url|--extra-index-url|--find-links)[ =]*(\S+)")
_NOT_A_NAME = re.compile(r"[-./\\~$]|\w+(?:\+\w+)?://|[A-Za-z]:\\|\S+\.(?:whl|zip|tar\.gz)\b|[\w.-]+[/\\]")


class _Package(Struct):
    name: str
    version: str = ""
    source: dict[str, Any] = {}
    index: str = ""
    wheels: list[dict[str, Any]] = []
    sdist: dict[str, Any] = {}


class _Index(Struct):
    url: str = ""
    name: str = ""
    explicit: bool = False
    priority: str = ""


class _PoetryGroup(Struct):
    dependencies: dict[str, Any] = {}


class _Poetry(_PoetryGroup, rename="kebab"):
    name: str = ""
    dev_dependencies: dict[str, Any] = {}
    group: dict[str, _PoetryGroup] = {}
    source: list[_Index] = []


class _Uv(Struct, rename="kebab"):
    sources: dict[str, dict[str, Any] | list[dict[str, Any]]] = {}
    index: list[_Index] = []
    index_url: str = ""
    extra_index_url: list[str] = []
    dev_dependencies: list[str] = []


class _Pdm(Struct):
    source: list[_Index] = []


class _Tools(Struct):
    poetry: _Poetry = msgspec.field(default_factory=_Poetry)
    uv: _Uv = msgspec.field(default_factory=_Uv)
    pdm: _Pdm = msgspec.field(default_factory=_Pdm)


class _Metadata(Struct, rename="kebab"):
    name: str = ""
    dependencies: list[str] = []
    optional_dependencies: dict[str, list[str]] = {}


class _Pyproject(Struct, rename="kebab"):
    project: _Metadata = msgspec.field(default_factory=_Metadata)
    dependency_groups: dict[str, list[str | dict[str, str]]] = {}
    tool: _Tools = msgspec.field(default_factory=_Tools)


def _origin(keys: Iterable[str]) -> Origin:
    return next((_ORIGINS[key] for key in keys if key in _ORIGINS), "registry")


def toml_lock(text: str) -> list[Dependency]:
    """uv, Poetry, PDM and pylock.toml all list packages as tables, and differ in how they give the source."""
    lock = msgspec.toml.decode(text, type=dict[str, Any])
    found = []
    for table in msgspec.convert(lock.get("package", lock.get("packages", [])), list[dict[str, Any]]):
        package = msgspec.convert(table, _Package)
        source, kind = package.source, str(package.source.get("type", ""))
        origin = _origin([kind] if kind else [*source, *table])
        registry = package.index or source.get("registry") or source.get("url") or _own_server(package)
        found.append(Dependency(package.name, package.version, origin=origin, registry=str(registry)))
    return found


def _own_server(package: _Package) -> str:
    """pip's pylock.toml gives only files' addresses. The public index and its mirrors file them by their hashes."""
    addresses = (str(file.get("url", "")) for file in (*package.wheels, package.sdist))
    return next((url for url in addresses if not re.search(r"/packages/\w\w/\w\w/[0-9a-f]{60}/", url)), "")


def pipfile_lock(text: str) -> list[Dependency]:
    lock = msgspec.json.decode(text, type=dict[str, dict[str, Any]])
    sources = msgspec.convert(lock.pop("_meta", {}).get("sources", []), list[_Index])
    addresses = {source.name: source.url for source in sources}
    first = sources[0].url if sources else ""
    return [
        Dependency(
            name,
            str(entry.get("version", "")).lstrip("="),
            origin=_origin(entry),
            registry=addresses.get(str(entry.get("index")), first),
        )
        for group in msgspec.convert(lock, dict[str, dict[str, dict[str, Any]]]).values()
        for name, entry in group.items()
    ]


def _requirement(line: str) -> Dependency:
    parsed = Requirement(line)
    if parsed.url:
        kinds: dict[str, Origin] = {"git+": "git", "file": "path"}
        return Dependency(parsed.name, origin=kinds.get(parsed.url[:4], "url"))
    pins = [each.version for each in parsed.specifier if each.operator in ("==", "===") and "*" not in each.version]
    return Dependency(parsed.name, pins[0] if pins else "", str(parsed.specifier))


def requirements(text: str) -> list[Dependency]:
    found = []
    for written in re.sub(r"\\\n", " ", text).split("\n"):
        line = re.split(r"(?:^|\s)#|\s--(?:hash|config-settings|global-option)", written.strip())[0].strip()
        line = re.sub(r"^(?:-e|--editable)[ =]+", "", line)
        if index := _INDEX_OPTION.match(line):
            found.append(Dependency("*", registry=index[1]))
        elif _NOT_A_NAME.match(line):
            if named := re.search(r"[#&]egg=([\w.-]+)|^(?:git\+|\.).*/([\w-]+)(?:\.git)?(?:[@\[][^@]*)?$", line):
                found.append(Dependency(named[1] or named[2], origin="git" if line.startswith("git") else "path"))
        elif re.fullmatch(r"[\w.-]+=[^=\s]+=\S+", line):  # from `conda list --export`
            found += _conda_package(line)
        elif line and not line.startswith("List of packages in environment"):  # micromamba's title for that list
            try:
                found.append(_requirement(line))
            except InvalidRequirement:
                raise ValueError(f"`{line[:60]}` is not a requirement") from None
    return found


def pyproject(text: str) -> list[Dependency]:
    file = msgspec.toml.decode(text, type=_Pyproject)
    poetry, uv = file.tool.poetry, file.tool.uv
    groups = [file.project.dependencies, uv.dev_dependencies, *file.project.optional_dependencies.values()]
    groups += [[line for line in group if isinstance(line, str)] for group in file.dependency_groups.values()]
    indexes = [*uv.index, *poetry.source, *file.tool.pdm.source]
    addresses = {index.name: index.url for index in indexes}

    def from_table(name: str, value: Any) -> Dependency:
        table = value[0] if isinstance(value, list) and value else value
        table = table if isinstance(table, dict) else {"version": table}
        registry = addresses.get(str(table.get("index") or table.get("source")), "")
        return Dependency(name, "", _from_poetry(str(table.get("version", ""))), _origin(table), registry)

    found = [Dependency(name, origin="workspace") for name in (file.project.name, poetry.name) if name]
    found += [_requirement(line) for group in groups for line in group]
    tables = [poetry.dependencies, poetry.dev_dependencies, *(group.dependencies for group in poetry.group.values())]
    found += [from_table(*entry) for table in (*tables, uv.sources) for entry in table.items() if entry[0] != "python"]
    return found + _general_indexes(uv, indexes)


def uv_settings(text: str) -> list[Dependency]:
    uv = msgspec.toml.decode(text, type=_Uv)
    return _general_indexes(uv, uv.index)


def _general_indexes(uv: _Uv, indexes: list[_Index]) -> list[Dependency]:
    """Those that any package may come from."""
    general = [index.url for index in indexes if not index.explicit and index.priority != "explicit"]
    return [Dependency("*", registry=url) for url in (*general, uv.index_url, *uv.extra_index_url) if url]


def _from_poetry(constraint: str) -> str:
    """Poetry's ^1.2, ~1.2 and bare 1.2 in the standard notation."""
    if "||" in constraint:
        return "||".join(map(_from_poetry, constraint.split("||")))
    if not (found := re.fullmatch(r"([\^~]?) *(\d{1,9}(?:\.\d{1,9})*)(\S*)", constraint.strip())):
        return constraint.strip("* ")
    if not found[1]:
        return f"=={found[2]}{found[3]}"
    numbers = [int(number) for number in found[2].split(".")]
    first_above_zero = next((at for at, number in enumerate(numbers) if number), len(numbers) - 1)
    fixed = numbers[: first_above_zero + 1] if found[1] == "^" else numbers[:2]
    return f">={found[2]}{found[3]},=={'.'.join(map(str, fixed))}.*"


def _conda_package(spec: str) -> list[Dependency]:
    """As in `numpy=1.26`, which is a series, `numpy=1.26.4=build` and `conda-forge::numpy >=1,<2`."""
    found = re.match(r"(?:\S+::)?([\w.-]+) *(.*)", spec)
    if not found or found[1] == "python":
        return []
    name, wanted = found[1], re.sub(r"(?<=[<>=,|]) +", "", found[2]).lstrip("*")
    if not (single := re.fullmatch(r"(=?=?)(\d[\w.!+]*?)(\.?\*)?([ =]\S+)?", wanted)):
        return [Dependency(name, requirement=wanted.replace("|", "||"))]
    operator, version, wildcard, build = single.groups()
    is_series = wildcard or (operator == "=" and not build)
    return [Dependency(name, requirement=f"=={version}.*") if is_series else Dependency(name, version)]


def conda_environment(text: str) -> list[Dependency]:
    class Environment(Struct):
        dependencies: list[str | dict[str, list[str] | str]] = []

    found = []
    for entry in msgspec.convert(parse_yaml(text), Environment).dependencies:
        found += requirements("\n".join(entry.get("pip", []))) if isinstance(entry, dict) else _conda_package(entry)
    return found


LOCKFILES: dict[str, Parser] = {
    "uv.lock": toml_lock,
    "poetry.lock": toml_lock,
    "pdm.lock": toml_lock,
    "pylock*.toml": toml_lock,
    "Pipfile.lock": pipfile_lock,
}
MANIFESTS: dict[str, Parser] = {
    "requirements.txt": requirements,
    "requirements*.txt": requirements,
    "dev*requirements.txt": requirements,
    "test*requirements.txt": requirements,
    "requirements/*.txt": requirements,
    "constraints*.txt": requirements,
    "pyproject.toml": pyproject,
    "uv.toml": uv_settings,
    "requirements*.in": requirements,
    "environment.y*ml": conda_environment,
}
