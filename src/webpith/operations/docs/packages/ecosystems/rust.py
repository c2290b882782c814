"""Rust: Cargo's unpacked and vendored crates, and crates.io."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct

from webpith.content.lockfiles import rust
from webpith.content.versions import in_npm_range
from webpith.sites.api import parse, quoted

from ..project import Project, files_under, read_text
from ..registry import Archive, Registry, has_digest
from .contract import Ecosystem, Installed, stamp_of


class _Version(Struct):
    name: str
    vers: str
    cksum: str
    yanked: bool = False


class Rust(Ecosystem):
    prefixes = ("cargo", "crates", "crate", "rust")
    name_pattern = r"[A-Za-z][\w-]*"
    lockfiles, manifests = rust.LOCKFILES, rust.MANIFESTS
    language = "rust"
    public_registry = "https://index.crates.io"

    def normalise(self, name: str) -> str:
        return name.lower().replace("_", "-")

    def identify(self, project: Project, text: str, listed: Collection[str]) -> tuple[str, str]:
        return text.partition("::")[0], text if "::" in text else ""

    def installed(self, project: Project, name: str, locked: str, user: Path) -> Installed | None:
        home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        for place in (*_vendor_folders(project, home), *sorted(home.glob("registry/src/*"))) if locked else ():
            for root in (place / f"{name}-{locked}", place / name):
                # Cargo's own marks show that this is a crate which it unpacked, wherever a project's settings point.
                is_crate = (root / ".cargo-checksum.json").is_file() or (root / ".cargo-ok").is_file()
                manifest = read_text(root / "Cargo.toml") if is_crate and not root.is_symlink() else ""
                if (version := re.search(r'(?m)^version *= *"([^"]+)"', manifest)) and version[1] == locked:
                    stamp = stamp_of(root / "Cargo.toml")
                    return Installed(name, locked, root, place, lambda: files_under(root), stamp)  # noqa: B023
        return None

    def allows(self, requirement: str, version: str) -> bool:
        """Cargo's ranges are npm's, but for the commas, and a bare version meaning ^."""
        terms = [term.replace(" ", "") for term in requirement.split(",")]
        return in_npm_range(version, " ".join(re.sub(r"^(?=\d[^*]*$)", "^", term) for term in terms))

    async def versions(self, registry: Registry, name: str) -> dict[str, str]:
        return {each.vers: each.vers for each in await _listed(registry, name) if not each.yanked}

    async def archive(
        self, project: Project, registry: Registry, name: str, version: str, *, guides: bool
    ) -> Archive | None:
        for crate in await _listed(registry, name):
            if crate.vers == version:
                url = "https://static.crates.io/crates/" + quoted(f"{crate.name}/{crate.name}-{version}.crate")
                return Archive(url, "^[^/]*/", has_digest("sha256", crate.cksum))
        return None

    def sites(self, name: str, version: str, module: str) -> Sequence[str]:
        return [f"https://docs.rs/{name}/{version}/{name.replace('-', '_')}/"]


def _vendor_folders(project: Project, home: Path) -> list[Path]:
    above = [folder for folder in project.folders if project.here.is_relative_to(folder)]
    settings = {folder: project.text(folder / ".cargo/config.toml") for folder in above}
    settings[home.parent] = read_text(home / "config.toml")
    named = [f / path for f, text in settings.items() for path in re.findall(r'(?m)^directory *= *"([^"\0]+)"', text)]
    local = [path for path in named if not re.match(r"[/\\]{2}", str(path))]  # Windows would connect to that host
    return [*(folder / "vendor" for folder in above if project.holds(folder / "vendor")), *local]


async def _listed(registry: Registry, name: str) -> list[_Version]:
    name = name.lower()
    folder = str(len(name)) if len(name) < 3 else f"3/{name[0]}" if len(name) == 3 else f"{name[:2]}/{name[2:4]}"
    return [parse(line, _Version) for line in (await registry.get(f"{folder}/{name}")).body.splitlines() if line]
