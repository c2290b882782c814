"""Python: pip's and uv's indexes, and their wheels and source distributions."""

import configparser
import html
import os
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urljoin

import platformdirs
from msgspec import Struct
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from webpith.content.lockfiles import python
from webpith.content.versions import same_version
from webpith.runtime import Runtime
from webpith.sites.api import parse

from ..project import Project, read_text
from ..registry import Archive, Registry, has_digest, reported
from .contract import Ecosystem, Installed, host_of
from .python_environments import distributions, provider, read_distribution

_SIMPLE_JSON = "application/vnd.pypi.simple.v1+json"
_ARCHIVE = re.compile(r".+?-(\d[^-]*?)(?:-.+\.whl|\.tar\.gz|\.zip)")
_DEFAULT_IN_HELP = r"(?s)--(?:index-url|default-index)\b.{0,200}?default:? <?(https?://[^\s>)]+)"
# For when the distribution is only locked, so that its files can't tell.
_IMPORT_NAMES = {"PIL": "pillow", "bs4": "beautifulsoup4", "cv2": "opencv-python", "attr": "attrs", "yaml": "pyyaml"}
_IMPORT_NAMES |= {"sklearn": "scikit-learn", "skimage": "scikit-image", "rest_framework": "djangorestframework"}


class _File(Struct):
    url: str
    hashes: dict[str, str] = {}
    yanked: bool | str = False
    size: int = 0

    @property
    def version(self) -> str:
        found = _ARCHIVE.fullmatch(unquote(self.url.partition("?")[0].rpartition("/")[2]))
        return found[1] if found else ""


class _Page(Struct):
    files: list[_File]


class Python(Ecosystem):
    prefixes = ("pypi", "pip", "py")
    name_pattern = r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?"
    lockfiles, manifests = python.LOCKFILES, python.MANIFESTS
    language = "python"
    has_guides_archive = True

    def normalise(self, name: str) -> str:
        return canonicalize_name(name)

    def identify(self, project: Project, text: str, listed: Collection[str]) -> tuple[str, str]:
        text = re.sub(r"\[[\w, .-]*\]$", "", text)
        known, top = {*listed, *self.installed_names(project)}, text.partition(".")[0]
        if self.normalise(text) in known or not re.fullmatch(r"[\w.]+", text):
            return text, ""
        guesses = (_IMPORT_NAMES.get(top, top), f"py{top}", f"python-{top}")
        name = provider(project, text) or next((each for each in guesses if self.normalise(each) in known), "")
        return (name, text if "." in text else "") if name else (_IMPORT_NAMES.get(text, text), "")

    def installed(self, project: Project, name: str, locked: str, user: Path) -> Installed | None:
        copies = (each[1:] for each in distributions(project) if each[0] == self.normalise(name))
        return next(filter(None, (read_distribution(project, *copy) for copy in copies)), None)

    def installed_names(self, project: Project) -> list[str]:
        return [name for name, *_ in distributions(project)]

    def allows(self, requirement: str, version: str) -> bool:
        with suppress(ValueError):
            return any(SpecifierSet(each).contains(version, prereleases=True) for each in requirement.split("||"))
        return False

    async def registries(self, runtime: Runtime, name: str) -> list[Registry]:
        main, extra = _configured_indexes()
        addresses = [*extra, main or await _default_index(runtime)]
        return [Registry(runtime, each) for each in dict.fromkeys(addresses) if each.startswith("http")]

    async def is_public(self, runtime: Runtime, address: str) -> bool:
        return host_of(address) == host_of(await _default_index(runtime))

    async def versions(self, registry: Registry, name: str) -> dict[str, str]:
        files = await self._files(registry, name)
        return {file.version: file.version for file in [each for each in files if not each.yanked] or files}

    async def archive(
        self, project: Project, registry: Registry, name: str, version: str, *, guides: bool
    ) -> Archive | None:
        files = [file for file in await self._files(registry, name) if same_version(file.version, version)]
        sources = [file for file in files if ".whl" not in file.url]
        # Every wheel of a release has the same API, and Windows' are the smallest as a rule.
        wheels = sorted((f for f in files if ".whl" in f.url), key=lambda f: (f.size, "win_amd64" not in f.url))
        if not (file := next(iter(sources if guides else wheels + sources), None)):
            return None
        algorithm = "sha256" if "sha256" in file.hashes else next(iter(file.hashes), "")
        return Archive(
            file.url, "^[^/]*/" if file in sources else "^", has_digest(algorithm, file.hashes.get(algorithm, ""))
        )

    async def _files(self, registry: Registry, name: str) -> list[_File]:
        page = await registry.get(f"{self.normalise(name)}/", f"{_SIMPLE_JSON}, text/html;q=0.5")
        files = parse(page.body, _Page).files if page.media_type == _SIMPLE_JSON else []
        for link in (
            () if files else re.finditer(r"""(?i)<a\s[^<>]*?href=["']([^"'#]+)(?:#(\w+)=(\w+))?[^<]*""", page.text)
        ):
            files.append(_File(html.unescape(link[1]), {link[2]: link[3]} if link[2] else {}, "data-yanked" in link[0]))
        for file in files:
            file.url = (file.url if "://" in file.url else urljoin(page.url, file.url)).partition("#")[0]
        return [file for file in files if file.version]


def _configured_indexes() -> tuple[str, list[str]]:
    """The main index and the others, from the environment and the user's own files, never a project's."""
    environment, user = os.environ, platformdirs.user_config_path
    folders = [Path("/etc"), Path("/etc/xdg/pip"), platformdirs.site_config_path("pip", False), Path.home() / ".pip"]
    folders += [Path.home() / ".config/pip", user("pip", False, roaming=True)]
    files = [folder / name for folder in folders for name in ("pip.conf", "pip.ini")]
    named = environment.get("PIP_CONFIG_FILE", "")
    pip = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, UnicodeError):
        pip.read([] if named == os.devnull else [*files, named], "utf-8-sig")
    pip_settings = {k.replace("_", "-"): v for s in ("global", "install") if s in pip for k, v in pip[s].items()}
    mains = [environment.get(name) for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")]
    extra = [environment.get(name, "") for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL")]
    home = (
        user("uv", False, roaming=True)
        if os.name == "nt"
        else Path(environment.get("XDG_CONFIG_HOME") or "~/.config") / "uv"
    )
    with suppress(ValueError, TypeError, AttributeError):
        uv = tomllib.loads(
            read_text(Path(environment.get("UV_CONFIG_FILE") or home / "uv.toml").expanduser().resolve())
        )
        mains += [*(each.get("url") for each in uv.get("index", []) if each.get("default")), uv.get("index-url")]
        extra += [each.get("url", "") for each in uv.get("index", []) if not each.keys() & {"default", "explicit"}]
    main = next(filter(None, [*mains, pip_settings.get("index-url")]), "")
    others = re.findall(r"https?://\S+", " ".join([*extra, pip_settings.get("extra-index-url", "")]))
    return re.sub(r"^[\w-]+=", "", main.strip()), others


async def _default_index(runtime: Runtime) -> str:
    """The one that uv or pip names in its help, with no settings applied."""
    no_settings = {"PIP_CONFIG_FILE": os.devnull}
    pip_help = ("--isolated", "download", "--help")
    for command in (("uv", "help", "pip", "install"), ("python", "-I", "-m", "pip", *pip_help), ("pip3", *pip_help)):
        if address := await reported(runtime, command, _DEFAULT_IN_HELP, no_settings):
            return address
    return ""
