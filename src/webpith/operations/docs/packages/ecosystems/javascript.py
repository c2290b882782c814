"""JavaScript: node_modules, and npm's registries."""

import base64
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from webpith.content.lockfiles import javascript
from webpith.content.versions import in_npm_range
from webpith.errors import WebpithError
from webpith.runtime import Runtime
from webpith.sites.api import quoted
from webpith.sites.packages.npmrc import user_authorization, user_registry

from ..project import Project, files_under, read_text
from ..registry import Archive, Registry, has_digest, reported
from .contract import Ecosystem, Installed, host_of, stamp_of

_ABBREVIATED = "application/vnd.npm.install-v1+json, application/json;q=0.8"
_ADDRESS = r"(https?://\S+)"
_NO_SETTINGS = {"npm_config_userconfig": "no-user-settings", "npm_config_globalconfig": "no-global-settings"}


class _Manifest(Struct):
    version: str = "0.0.0"
    name: str = ""
    private: Any = False


class _Dist(Struct, frozen=True):
    tarball: str = ""
    integrity: str = ""
    shasum: str = ""


class _Version(Struct):
    dist: _Dist = _Dist()


class _Packument(Struct, rename={"tags": "dist-tags"}):
    tags: dict[str, str] = {}
    versions: dict[str, _Version] = {}


class JavaScript(Ecosystem):
    prefixes = ("npm", "js")
    name_pattern = r"(?:@\w[\w.~-]*/)?\w[\w.~-]*"
    lockfiles, manifests = javascript.LOCKFILES, javascript.MANIFESTS
    language = "typescript"

    def identify(self, project: Project, text: str, listed: Collection[str]) -> tuple[str, str]:
        found = re.fullmatch(rf"({self.name_pattern})(/[\w./-]+)?", text, re.A)
        name = found[1] if found else text
        usual = re.sub(r"(?i)\.?js$", "", name).lower()  # Next.js is `next`
        if name.lower() not in listed and usual in listed and not self.installed(project, name, "", project.here):
            return usual, ""
        return name.lower() if name.lower() in listed else name, text if found and found[2] else ""

    def installed(self, project: Project, name: str, locked: str, user: Path) -> Installed | None:
        folders = list(dict.fromkeys([user, *user.parents, *project.folders]))
        in_store = [project.root / "node_modules/.pnpm" / f"{name.replace('/', '+')}@{locked}"]  # if not a direct one
        for folder in folders + in_store:
            place = folder / "node_modules"
            if not (os.path.lexists(place / name) and project.holds(place / name)):
                continue
            root = (place / name).resolve()
            with suppress(ValueError, RecursionError):
                manifest = msgspec.json.decode(read_text(root / "package.json"), type=_Manifest)
                own_name = manifest.name if self.is_name(manifest.name) else name
                found = Installed(own_name, manifest.version, root, place, lambda: files_under(root))  # noqa: B023
                found.is_private = bool(manifest.private)
                if "node_modules" in root.relative_to(project.root).parts:
                    found.stamp = stamp_of(root / "package.json")
                else:
                    found.origin = "workspace"
                return found
        return None

    def installed_names(self, project: Project) -> list[str]:
        return [path.name for path in Path(project.here, "node_modules").glob("[!.@]*")]

    def allows(self, requirement: str, version: str) -> bool:
        return in_npm_range(version, requirement)

    async def registries(self, runtime: Runtime, name: str) -> list[Registry]:
        address = user_registry(name) or await reported(runtime, ("npm", "config", "get", "registry", "-g"), _ADDRESS)
        return [Registry(runtime, address, user_authorization(address.rstrip("/")))] if address else []

    async def is_public(self, runtime: Runtime, address: str) -> bool:
        for command in (("npm", "config", "get", "registry"), ("yarn", "config", "get", "registry", "--no-default-rc")):
            if host_of(address) == host_of(await reported(runtime, command, _ADDRESS, _NO_SETTINGS)):
                return True
        return False

    async def versions(self, registry: Registry, name: str) -> dict[str, str]:
        packument = await registry.json(quoted(name, "@"), _Packument, _ABBREVIATED)
        return {version: version for version in packument.versions} | packument.tags

    async def archive(
        self, project: Project, registry: Registry, name: str, version: str, *, guides: bool
    ) -> Archive | None:
        try:
            dist = (await registry.json(f"{quoted(name, '@')}/{quoted(version, '')}", _Version)).dist
        except WebpithError as error:
            if error.status is None:
                raise
            packument = await registry.json(quoted(name, "@"), _Packument, _ABBREVIATED)  # all that some serve
            dist = packument.versions.get(version, _Version()).dist
        check = has_digest("sha1", dist.shasum)
        if integrity := re.search(r"(sha\d+)-((?:[\w+/]{4})*(?:[\w+/]{2}==|[\w+/]{3}=)?)", dist.integrity, re.A):
            check = has_digest(integrity[1], base64.urlsafe_b64decode(integrity[2]).hex())
        return Archive(dist.tarball, "^[^/]*/", check) if dist.tarball else None
