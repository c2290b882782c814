"""Cargo.lock and Cargo.toml."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from .dependency import Dependency, Origin, Parser

_CRATES_IO = ("registry+https://github.com/rust-lang/crates.io-index", "sparse+https://index.crates.io/")


class _Locked(Struct):
    name: str
    version: str
    source: str = ""


class _Wanted(Struct):
    version: str = ""
    package: str = ""
    git: str = ""
    path: str = ""
    registry: str = ""


class _Tables(Struct, rename="kebab"):
    dependencies: dict[str, str | _Wanted] = {}
    dev_dependencies: dict[str, str | _Wanted] = {}
    build_dependencies: dict[str, str | _Wanted] = {}


class _Manifest(_Tables):
    package: dict[str, Any] = {}
    workspace: _Tables = msgspec.field(default_factory=_Tables)
    target: dict[str, _Tables] = {}


def cargo_lock(text: str) -> list[Dependency]:
    found = []
    for crate in msgspec.convert(msgspec.toml.decode(text).get("package", []), list[_Locked]):
        origin: Origin = "git" if crate.source.startswith("git+") else "registry" if crate.source else "workspace"
        registry = "" if crate.source in _CRATES_IO else crate.source.partition("+")[2]
        found.append(Dependency(crate.name, crate.version, origin=origin, registry=registry))
    return found


def cargo_toml(text: str) -> list[Dependency]:
    file = msgspec.toml.decode(text, type=_Manifest)
    found = [Dependency(str(file.package["name"]), origin="workspace")] if "name" in file.package else []
    for tables in (file, file.workspace, *file.target.values()):
        for name, value in (tables.build_dependencies | tables.dev_dependencies | tables.dependencies).items():
            crate = _Wanted(value) if isinstance(value, str) else value
            origin: Origin = "git" if crate.git else "path" if crate.path else "registry"
            wanted = re.sub(r"^(?=\d[^*]*$)", "^", crate.version.strip())  # what Cargo means by a bare version
            found.append(Dependency(crate.package or name, "", wanted, origin, crate.registry))
    return found


LOCKFILES: dict[str, Parser] = {"Cargo.lock": cargo_lock}
MANIFESTS: dict[str, Parser] = {"Cargo.toml": cargo_toml}
