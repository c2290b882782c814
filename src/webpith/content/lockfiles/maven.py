"""Maven's pom.xml, and Gradle's lockfile, version catalog and build scripts."""

import re
from collections.abc import Mapping
from itertools import starmap
from typing import Any

import msgspec
from msgspec import Struct

from .dependency import Dependency, Parser
from .xml import parse_xml

_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//.*|/\*(?s:.*?)(?:\*/|\Z)""")
_QUOTED = re.compile(r"""["']([\w.-]+:[A-Za-z][\w.-]*)(?::([^\s"':@!/]+)(?=["':@!])|(?=["']))""")
_VALUE = r"""\s*[:=]\s*["']([^"'\s]+)["']"""
_NAMED = re.compile(rf"\bgroup{_VALUE}\s*,\s*name{_VALUE}(?:\s*,\s*version{_VALUE})?")
_LONGEST_VALUE = 200


def _artifact(name: str, version: str) -> Dependency:
    """A version that is a range, or that a parent or a variable holds, stays a requirement."""
    if re.fullmatch(r"\d[\w.-]*", version):
        return Dependency(name, version)
    return Dependency(name, requirement=re.sub(r"\.\+$", ".*", version) or "a version that is set elsewhere")


def _filled(template: str, values: Mapping[str, str]) -> str:
    """With `${name}` and `$name` replaced, also where a value names another."""
    for _ in range(3):
        text = template.strip()[:_LONGEST_VALUE]
        template = re.sub(r"\$\{?([\w.-]+)\}?", lambda found: values.get(found[1], found[0])[:_LONGEST_VALUE], text)
    return template


def pom(text: str) -> list[Dependency]:
    """A dependency's own version comes before a managed one, and a profile's last. Plugins' are not the project's."""
    root = parse_xml(text)
    values = {element.tag: (element.text or "").strip() for element in root.iterfind("properties/*")}
    for tag in ("groupId", "version"):
        values[f"project.{tag}"] = root.findtext(tag) or root.findtext(f"parent/{tag}", "")
    versions: dict[str, str] = {}
    for place in (".", "dependencyManagement", "profiles/*", "profiles/*/dependencyManagement"):
        for element in root.iterfind(f"{place}/dependencies/dependency"):
            group, artifact, version = (
                _filled(element.findtext(tag, ""), values) for tag in ("groupId", "artifactId", "version")
            )
            versions[f"{group}:{artifact}"] = versions.get(f"{group}:{artifact}") or version
    own = Dependency(f"{values['project.groupId']}:{root.findtext('artifactId', '')}", origin="workspace")
    registries = [Dependency("*", registry=url.text or "") for url in root.iterfind("repositories/repository/url")]
    return [own, *starmap(_artifact, versions.items()), *registries]


def gradle_lock(text: str) -> list[Dependency]:
    return list(starmap(_artifact, re.findall(r"^([\w.-]+:[\w.-]+):([^\s=]+)=", text, re.M)))


def gradle_script(text: str) -> list[Dependency]:
    """`"group:name:version"`, the same as named arguments, and the registries."""
    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text)
    values = dict(re.findall(r"""\b(\w+)\s*=\s*["'](\d[\w.-]*)["']""", text))
    written = _QUOTED.findall(text) + [(f"{group}:{name}", version) for group, name, version in _NAMED.findall(text)]
    registries = re.findall(r"""\bmaven\s*[({][^{}]{0,300}?["'](\w+://[^"'\s]+)""", text)
    found = [_artifact(name, _filled(version, values)) for name, version in written]
    return found + [Dependency("*", registry=url) for url in registries]


def gradle_catalog(text: str) -> list[Dependency]:
    class Library(Struct):
        module: str = ""
        group: str = ""
        name: str = ""
        version: str | dict[str, Any] = ""

    class Catalog(Struct):
        versions: dict[str, str | dict[str, Any]] = {}
        libraries: dict[str, str | Library] = {}

    catalog, found = msgspec.toml.decode(text, type=Catalog), []
    for library in catalog.libraries.values():
        if isinstance(library, str):
            found += gradle_script(f'"{library}"')
            continue
        version = library.version
        if isinstance(version, dict):
            version = catalog.versions.get(str(version.get("ref")), version)
        if isinstance(version, dict):
            version = str(version.get("prefer") or version.get("strictly") or version.get("require", ""))
        found.append(_artifact(library.module or f"{library.group}:{library.name}", version))
    return found


LOCKFILES: dict[str, Parser] = {"gradle.lockfile": gradle_lock}
MANIFESTS: dict[str, Parser] = {
    "pom.xml": pom,
    "gradle/libs.versions.toml": gradle_catalog,
    "build.gradle*": gradle_script,
    "settings.gradle*": gradle_script,
}
