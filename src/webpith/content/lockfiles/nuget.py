"""NuGet's packages.lock.json, project files, and the feeds that nuget.config names."""

import re

import msgspec
from msgspec import Struct

from .dependency import Dependency, Parser
from .xml import parse_xml


class _Locked(Struct):
    type: str = ""
    resolved: str = ""


class _Lock(Struct):
    dependencies: dict[str, dict[str, _Locked]]


def packages_lock(text: str) -> list[Dependency]:
    return [
        Dependency(name, entry.resolved, origin="workspace" if entry.type == "Project" else "registry")
        for framework in msgspec.json.decode(text, type=_Lock).dependencies.values()
        for name, entry in framework.items()
    ]


def project_file(text: str) -> list[Dependency]:
    root, found = parse_xml(text), dict[str, list[Dependency]]()
    values = {f"$({element.tag.lower()})": element.text or "" for element in root.iterfind("PropertyGroup/*")}
    for element in root.iter():
        if element.tag in ("PackageReference", "PackageVersion", "GlobalPackageReference", "package"):
            fields = {child.tag.lower(): child.text or "" for child in element}
            fields |= {name.lower(): value for name, value in element.attrib.items()}
            name = fields.get("include") or fields.get("update") or fields.get("id", "")
            written = fields.get("versionoverride") or fields.get("version", "")
            version = values.get(written.lower(), written).strip()
            if version and "update" in fields:
                found.pop(name, None)
            lowest = re.fullmatch(r"\[? *(\d[\w.+-]*) *(?:,.*|\])?", version)  # NuGet takes the lowest of a range
            entry = Dependency(name, lowest[1]) if lowest else Dependency(name, requirement=version.lstrip("*"))
            found.setdefault(name, []).append(entry)
    return [entry for entries in found.values() for entry in entries]


def feeds(text: str) -> list[Dependency]:
    return [Dependency("*", registry=feed.get("value", "")) for feed in parse_xml(text).iterfind("packageSources/add")]


LOCKFILES: dict[str, Parser] = {"packages.lock.json": packages_lock}
MANIFESTS: dict[str, Parser] = {
    "*.[cfv][sb]proj": project_file,
    "Directory.*.props": project_file,
    "packages.config": project_file,
    "[Nn]u[Gg]et.[Cc]onfig": feeds,
}
