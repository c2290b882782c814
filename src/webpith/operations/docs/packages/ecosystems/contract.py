"""What differs between ecosystems."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from webpith.content.lockfiles.dependency import Origin, Parser
from webpith.content.symbols.languages import Language
from webpith.runtime import Runtime

from ..project import Project
from ..registry import Archive, Registry


class Installed(Struct):
    """A copy of a package on this machine."""

    name: str
    version: str
    root: Path
    """The folder that the paths of its files start from."""
    place: Path
    """The environment or folder that it is installed in."""
    paths: Callable[[], Iterable[str]]
    stamp: str = ""
    """Changes whenever it is installed again. Empty if its files may be edited at any time."""
    origin: Origin = "registry"
    is_private: bool = False
    """Its own manifest says that it is not for a public registry."""


def stamp_of(path: Path) -> str:
    status = os.lstat(path)
    return f"{path} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"


class Ecosystem:
    """How one kind of package is named, found in a project, and fetched. The defaults suit the simplest kind."""

    prefixes: ClassVar[tuple[str, ...]]
    """What a call may put before a name. The first is the usual one."""
    name_pattern: ClassVar[str]
    lockfiles: ClassVar[Mapping[str, Parser]] = {}
    manifests: ClassVar[Mapping[str, Parser]] = {}
    language: ClassVar[Language | None] = None
    """None if its code is not read."""
    public_registry: ClassVar[str] = ""
    has_guides_archive: ClassVar[bool] = False
    """A release has a second archive, with documentation that is not installed."""

    def normalise(self, name: str) -> str:
        return name.lower()

    def is_name(self, text: str) -> bool:
        return bool(re.fullmatch(self.name_pattern, text, re.A))

    def identify(self, project: Project, text: str, listed: Collection[str]) -> tuple[str, str]:
        """The package that a caller means, and the module within it, if one is named. `listed` is normalised."""
        return text, ""

    def installed(self, project: Project, name: str, locked: str, user: Path) -> Installed | None:
        """`locked` is the lockfile's version, if any. `user` is the folder whose code imports it."""
        return None

    def installed_names(self, project: Project) -> list[str]:
        return []

    def allows(self, requirement: str, version: str) -> bool:
        return False

    async def registries(self, runtime: Runtime, name: str) -> list[Registry]:
        """The user's own, in the order in which to ask them."""
        return [Registry(runtime, self.public_registry)]

    async def is_public(self, runtime: Runtime, address: str) -> bool:
        """Whether an address in a project's file is that of the ecosystem's public registry."""
        return host_of(address) == host_of(self.public_registry)

    async def versions(self, registry: Registry, name: str) -> dict[str, str]:
        """Each version that is on offer, under itself and under any tag. Raises `not_found` for an unknown name."""
        return {}

    async def archive(
        self, project: Project, registry: Registry, name: str, version: str, *, guides: bool
    ) -> Archive | None:
        return None

    def repository(self, name: str) -> tuple[str, str]:
        """The repository and the folder in it, where the name itself tells."""
        return "", ""

    def release_notes(self, since: str, version: str) -> dict[str, str]:
        """Addresses that are known to tell the changes, each with the version it is about if that is only one."""
        return {}

    def sites(self, name: str, version: str, module: str) -> Sequence[str]:
        """Addresses that are known to document exactly this version."""
        return ()


def host_of(address: str) -> str:
    """With any port. Whatever is not a URL stands for itself, as a registry's name in Cargo.toml does."""
    found = re.match(r"(?i)[a-z+]+://(?:[^/@]*@)?([^/?#]+?)(?::443)?(?:[/?#]|$)", address.strip())
    return (found[1] if found else address).lower()
