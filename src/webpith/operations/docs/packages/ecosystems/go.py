"""Go: the module cache, vendored modules, and the module proxy."""

import base64
import hashlib
import os
import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import platformdirs

from webpith.content.files import UnreadableError
from webpith.content.files.archives import Limits, members
from webpith.content.lockfiles import go
from webpith.errors import WebpithError
from webpith.runtime import Runtime

from ..project import Project, files_under, read_text
from ..registry import Archive, Registry
from .contract import Ecosystem, Installed, stamp_of

_MAJOR = r"[/.]v\d+$"


class Go(Ecosystem):
    prefixes = ("go", "golang")
    name_pattern = r"\w[\w-]*(?:\.[\w-]+)+(?:/\w[\w.~-]*)*"
    lockfiles = go.LOCKFILES
    language = "go"
    public_registry = "https://proxy.golang.org"

    def identify(self, project: Project, text: str, listed: Collection[str]) -> tuple[str, str]:
        """A package's path gives its module, and so does the module's last part if no other has the same."""
        around = [name for name in listed if f"{text.lower()}/".startswith(f"{name}/")]
        short = [name for name in listed if re.sub(_MAJOR, "", name).endswith(f"/{text.lower()}")]
        if around:
            return max(around, key=len), "" if text.lower() in around else text
        return short[0] if len(short) == 1 else text, ""

    def installed(self, project: Project, name: str, locked: str, user: Path) -> Installed | None:
        gopath = _setting("GOPATH").split(os.pathsep)[0] or Path.home() / "go"
        cache = Path(_setting("GOMODCACHE") or Path(gopath, "pkg/mod"))
        copies = [(cache / _escaped(f"{name}@{locked}"), cache)] if locked else []
        for vendor in (folder / "vendor" for folder in project.folders if (folder / "vendor").is_dir()):
            if f"# {name} {locked}\n" in project.text(vendor / "modules.txt") and project.holds(vendor / name):
                copies.append((vendor / name, vendor))
        root, place = next((copy for copy in copies if copy[0].is_dir()), (None, cache))
        return Installed(name, locked, root, place, lambda: files_under(root), stamp_of(root)) if root else None

    async def registries(self, runtime: Runtime, name: str) -> list[Registry]:
        prefixes = [name.rsplit("/", depth)[0] for depth in range(name.count("/") + 1)]
        patterns = re.findall(r"[^,\s]+", ",".join(map(_setting, ("GOPRIVATE", "GONOPROXY", "GONOSUMDB"))))
        if any(fnmatchcase(prefix, pattern.rstrip("/")) for prefix in prefixes for pattern in patterns):
            raise WebpithError("not_sent", f"Go's settings mark {name} as private, so no registry was asked.")
        addresses = re.split("[,|]", _setting("GOPROXY") or self.public_registry)
        return [Registry(runtime, address) for address in addresses if address.startswith("http")]

    async def versions(self, registry: Registry, name: str) -> dict[str, str]:
        listed = (await registry.get(f"{_escaped(name)}/@v/list")).text.split()
        untagged = [] if listed else [(await registry.json(f"{_escaped(name)}/@latest", dict[str, object]))["Version"]]
        return {str(version): str(version) for version in (*listed, *untagged)}

    async def archive(
        self, project: Project, registry: Registry, name: str, version: str, *, guides: bool
    ) -> Archive | None:
        checksum = go.checksum("\n".join(project.text(f / "go.sum") for f in project.folders), name, version)
        if not checksum and registry.address == self.public_registry:
            lookup = await registry.get(f"https://sum.golang.org/lookup/{_escaped(f'{name}@{version}')}")
            checksum = go.checksum(lookup.text, name, version)
        url = f"{registry.address}/{_escaped(f'{name}/@v/{version}')}.zip"
        return Archive(url, "^[^@]*@[^/]*/", (lambda body: _folder_hash(body) == checksum) if checksum else None)

    def repository(self, name: str) -> tuple[str, str]:
        found = re.fullmatch(r"(github\.com/[^/]+/[^/]+)/?(.*)", re.sub(_MAJOR, "", name))
        return (f"https://{found[1]}", found[2]) if found else ("", "")

    def sites(self, name: str, version: str, module: str) -> Sequence[str]:
        return [f"https://pkg.go.dev/{name}@{version}{module[len(name) :]}"]


def _setting(name: str) -> str:
    """From the environment, or the file that `go env -w` writes."""
    file = os.environ.get("GOENV") or platformdirs.user_config_path("go", False, roaming=True) / "env"
    written = re.search(rf"(?m)^{name}=(.*)", read_text(Path(file).resolve()))
    return os.environ.get(name) or (written[1] if written else "")


def _escaped(path: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", path)


def _folder_hash(body: bytes) -> str:
    """Go's `h1`: a hash of the list of the files' hashes."""
    try:
        files = sorted(
            (m.name, hashlib.sha256(m.read()).hexdigest()) for m in members(body, Limits(100_000, 500 << 20))
        )
    except UnreadableError:
        return ""
    listing = "".join(f"{digest}  {name}\n" for name, digest in files)
    return "h1:" + base64.b64encode(hashlib.sha256(listing.encode()).digest()).decode()
