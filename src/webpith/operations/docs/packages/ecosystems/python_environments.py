"""Python's virtual and conda environments, and the distributions that are installed in them."""

import base64
import csv
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
import platformdirs
from msgspec import Struct
from packaging.utils import canonicalize_name

from ..project import Project, files_under, read_text
from .contract import Installed, stamp_of


class _DirectUrl(Struct):
    url: str
    vcs_info: object = None
    dir_info: dict[str, bool] | None = None


def environments(project: Project) -> list[Path]:
    """The project's own, then the one that Poetry keeps for it, then the one that is active."""
    poetry = platformdirs.user_cache_path("pypoetry", appauthor=False) / "virtualenvs"
    poetry = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or poetry)
    found = sorted(
        project.environments, key=lambda folder: (not project.is_near(folder.parent), -_shared(folder, project))
    )
    for folder in dict.fromkeys((project.here, project.root)):
        digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(os.path.normcase(folder))).digest())
        found += sorted(poetry.glob(f"*-{digest.decode()[:8]}-py*"))
    active = (os.environ.get(name) for name in ("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "CONDA_PREFIX"))
    return list(dict.fromkeys([*found, *(Path(each) for each in active if each and Path(each).is_absolute())]))


def _shared(folder: Path, project: Project) -> int:
    """How deep the folder that holds an environment is, if that is the working folder or one above it."""
    return len(folder.parts) if project.here.is_relative_to(folder.parent) else 0


def distributions(project: Project) -> Iterator[tuple[str, Path, Path]]:
    """Each one's normalised name, its metadata folder, and its environment."""
    for environment in environments(project):
        for site in (*environment.glob("lib/p*/site-packages"), environment / "Lib/site-packages"):
            with suppress(OSError):
                if site.resolve().is_relative_to(environment.resolve()):
                    for entry in os.scandir(site):
                        if entry.name.endswith((".dist-info", ".egg-info")) and entry.is_dir(follow_symlinks=False):
                            name = re.split(r"-\d|\.(?:dist|egg)-info", entry.name)[0]
                            yield canonicalize_name(name), site / entry.name, environment


def provider(project: Project, module: str) -> str:
    """The distribution that an import name belongs to."""
    parts = module.split(".")
    installed = list(distributions(project))
    sites = {site for site in {folder.parent for _, folder, _ in installed} if any(site.glob(f"{parts[0]}*"))}
    present = [each for each in installed if each[1].parent in sites]
    for depth in range(len(parts), 0, -1) if present else ():
        path = re.escape("/".join(parts[:depth]))
        record = re.compile(rf"\n{path}(?:/__init__\.pyi?|\.pyi?|\.[\w.-]*(?:so|pyd)),")
        for name, folder, _ in present:
            if record.search(f"\n{read_text(folder / 'RECORD')}") or (depth == 1 and parts[0] in _top_level(folder)):
                return name
    return ""


def _top_level(folder: Path) -> list[str]:
    """For a distribution that has no list of its files."""
    names = [] if (folder / "RECORD").exists() else read_text(folder / "top_level.txt").split()
    return [name for name in names if name.isidentifier()]


def read_distribution(project: Project, folder: Path, environment: Path) -> Installed | None:
    metadata = folder / ("METADATA" if folder.suffix == ".dist-info" else "PKG-INFO")
    head, site = read_text(metadata).partition("\n\n")[0], folder.parent
    name, version = (re.search(rf"(?m)^{field}: *(\S+)", head) for field in ("Name", "Version"))
    if not name or not version:
        return None

    def paths() -> list[str]:
        rows = csv.reader(line for line in read_text(folder / "RECORD").split("\n") if len(line) < 2000)
        tops = [top + suffix for top in _top_level(folder) for suffix in ("", ".py")]
        return [f"{folder.name}/{metadata.name}", *(row[0] for row in rows if row), *files_under(site, tops)]

    found = Installed(name[1], version[1], site, environment, paths, stamp_of(metadata))
    found.is_private = bool(re.search(r"(?m)^Classifier: *Private ::", head))
    if direct_url := read_text(folder / "direct_url.json"):
        found.origin = "url"
        with suppress(ValueError):
            _follow_direct_url(project, found, msgspec.json.decode(direct_url, type=_DirectUrl), folder)
    return found


def _follow_direct_url(project: Project, found: Installed, direct: _DirectUrl, folder: Path) -> None:
    if read_text(folder / "INSTALLER").strip() == "conda":  # it records the folder in which the package was built
        found.origin = "registry"
    elif direct.vcs_info or direct.dir_info is not None:
        found.origin = "git" if direct.vcs_info else "path"
    source = Path(re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(direct.url).path)))
    if direct.dir_info and direct.dir_info.get("editable") and project.holds(source):
        found.root, found.stamp, found.origin = source, "", "workspace"
        found.paths = lambda: files_under(source)
