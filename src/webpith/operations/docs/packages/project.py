"""The user's project: where its manifests and environments are, and the only way in which its files are read."""

import fnmatch
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from webpith.content.lockfiles.dependency import Dependency, Parser
from webpith.content.versions import is_version
from webpith.printable import one_line

from .index.contents import MAX_FILE_BYTES, decoded

_MOST_FOLDERS = 400
_DEEPEST = 3
_NOT_PROJECTS = {"node_modules", "vendor", "target", "dist", "build", "__pycache__", "examples", "fixtures"}
_NOT_PROJECTS |= {"test", "tests", "testdata", "site-packages", "Library", "AppData"}
_MAY_MATTER = (
    *(".json", ".toml", ".txt", "lock", ".yaml", ".yml", ".in", "rc", ".mod", ".xml", "proj", ".props"),
    *(".config", ".Config", ".gradle", ".kts", ".lockfile", ".locked"),
)


class Listing(Struct):
    """What one manifest or lockfile says."""

    path: Path
    folder: Path
    """The one that it speaks for: its own, or the one above `requirements/` and `gradle/`."""
    is_lockfile: bool
    dependencies: list[Dependency]
    fault: str = ""
    """Why it can't be read."""


class Project:
    """The repository around the working folder. Nothing is read through a link that leads out of it."""

    def __init__(self, root: str) -> None:
        self.root = Path(root).resolve()
        cwd = Path.cwd().resolve()
        self.here = cwd if cwd.is_relative_to(self.root) else self.root
        self.environments: list[Path] = []
        """Python's virtual and conda environments inside it."""
        self.folders: list[Path] = []
        """The working folder and those above it, then those below it, then the others."""
        self._files: list[tuple[Path, str]] = []
        above = [folder for folder in (self.here, *self.here.parents) if folder.is_relative_to(self.root)]
        below = {folder: self._scan(folder) for folder in above}
        for start in above:
            pending = [(folder, 1) for folder in below[start] if folder not in below]
            for folder, depth in pending:
                if len(self.folders) < _MOST_FOLDERS and depth <= _DEEPEST:
                    pending += [(inner, depth + 1) for inner in self._scan(folder)]

    def _scan(self, folder: Path) -> list[Path]:
        """Note a folder's files, and return its subfolders."""
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            return []
        if folder != self.root and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            self.environments.append(folder)
            return []
        if folder.name.startswith(".") and folder.name != ".pixi" and not self.here.is_relative_to(folder):
            return []
        self.folders.append(folder)
        self._files += [(folder, entry.name) for entry in entries if entry.name.endswith(_MAY_MATTER)]
        return [folder / e.name for e in entries if e.is_dir(follow_symlinks=False) and e.name not in _NOT_PROJECTS]

    def is_near(self, folder: Path) -> bool:
        """Whether it is the working folder or lies above or below that, rather than beside it."""
        return folder.is_relative_to(self.here) or self.here.is_relative_to(folder)

    def runs_with(self, folder: Path, place: Path) -> bool:
        """Whether a folder's code uses what is installed in a place, be that an environment or `node_modules`."""
        if place.is_relative_to(self.root):
            return folder.is_relative_to(place.parent)
        is_conda_base = (place / "condabin").is_dir()  # which is active in every shell
        return not is_conda_base and not any(folder.is_relative_to(own.parent) for own in self.environments)

    def holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def shown(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def text(self, path: Path) -> str:
        """Empty if it is not a file of the project."""
        return read_text(Path(os.path.realpath(path))) if self.holds(path) else ""

    def listings(self, lockfiles: Mapping[str, Parser], manifests: Mapping[str, Parser]) -> list[Listing]:
        """Nearest first; in one folder, in the order of the patterns."""
        parsers = [*lockfiles.items(), *manifests.items()]
        pattern, found = _any_of((*lockfiles, *manifests)), []
        for folder, name in self._files:
            if (match := pattern.match(name) or pattern.match(f"{folder.name}/{name}")) and self.holds(folder / name):
                kind, path = int(str(match.lastgroup)[1:]), folder / name
                owner = folder.parent if "/" in parsers[kind][0] and folder != self.root else folder
                with suppress(OSError):
                    status = path.stat()
                    parsed = _parse(path, parsers[kind][1], status.st_mtime_ns, status.st_size)
                    listing = Listing(path, owner, kind < len(lockfiles), *parsed)
                    found.append((self.folders.index(owner), kind, listing))
        return [listing for *_, listing in sorted(found, key=lambda each: each[:2])]


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    named = "|".join(f"(?P<n{at}>{fnmatch.translate(each)})" for at, each in enumerate(patterns))
    return re.compile(named or "(?!)")


@lru_cache(256)
def _parse(path: Path, parser: Parser, modified: int, size: int) -> tuple[list[Dependency], str]:
    """`modified` and `size` make the cache notice a change."""
    if size > MAX_FILE_BYTES:
        return [], f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB"
    text = read_text(Path(os.path.realpath(path)))
    if re.search(r"^<{7} ", text, re.M):
        return [], "it has the marks of a merge conflict"
    try:
        found = parser(text) if text.strip() else []
        if wrong := next((each.version for each in found if each.version and not is_version(each.version)), ""):
            raise ValueError(f"`{wrong[:40]}` is not a version")
        return found, ""
    except ValueError as error:
        return [], one_line(str(error), 160).rstrip(".")
    except RecursionError:
        return [], "it is nested too deeply"


def read_file(path: str | Path) -> bytes:
    """Empty unless it is a regular file within the limit: a link is not followed, and a pipe not opened."""
    with suppress(OSError, ValueError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
            with open(path, "rb") as file:  # noqa: PTH123 - thousands of Paths take longer than the reading
                return file.read()
    return b""


def read_text(path: Path) -> str:
    return decoded(read_file(path))


def files_under(root: Path, tops: Iterable[str] = ("",)) -> Iterator[str]:
    """The paths below some files or folders of `root`, relative to it. No link to a folder is followed."""
    for top in tops:
        if top and (root / top).is_symlink():
            continue
        if (root / top).is_file():
            yield top
        for folder, subfolders, names in os.walk(root / top):
            subfolders[:] = [name for name in subfolders if name not in ("node_modules", "__pycache__", ".git")]
            relative = folder[len(str(root)) + 1 :].replace(os.sep, "/")
            yield from (f"{relative}/{name}" if relative else name for name in names)
