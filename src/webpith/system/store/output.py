"""Writing into a user's folder: where it may be, what its files are called, and what is never touched."""

import hashlib
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webpith.errors import WebpithError, invalid_argument
from webpith.printable import one_line
from webpith.system.settings import Settings

from .database import try_lock
from .files import write_atomically

_UNSAFE = re.compile(r"[^\w.+=@,-]+")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?=\.|$)", re.I)
# Agents load files of these names as instructions, from any folder that they work in.
_INSTRUCTIONS = re.compile(r"(?:agents?|claude|gemini|qwen|skill)(?:\.override|\.local)?(?=(?:\.md)?$)", re.I)
_DRAFT = re.compile(r"\.webpith-[0-9a-f]{12}\.tmp")
_FOREIGN_FOLDERS = ("node_modules", "site-packages", "__pycache__")


def output_folder(settings: Settings, out: str, *, by_model: bool, kind: str) -> Path:
    """The absolute, real place of `out`. A model's must lie in the project, or in the store's folder `kind`."""
    project, own = Path(settings.project).resolve(), Path(settings.home).resolve() / kind
    shown = one_line(out, 120)
    try:
        given = Path(out.strip()).expanduser()
        # A server may have been started anywhere, and its model knows only the project.
        is_astray = by_model and not Path.cwd().resolve().is_relative_to(project)
        folder = (project / given if is_astray else given).resolve()
        if any(place.exists() and not place.is_dir() for place in (folder, *folder.parents)):
            raise invalid_argument(f"`out` must be a folder, but {shown} is a file, or lies under one.")
    except (OSError, RuntimeError, ValueError):
        raise invalid_argument(f'`out` ("{shown}") is not a usable path.', "Name another folder.") from None
    if not by_model or (folder != own and folder.is_relative_to(own)):
        return folder
    if Path.home().resolve().is_relative_to(project):  # desktop clients start a server there, or at the root
        message = f"webpith was started outside any project (in {project}), so files can only go into its store."
        raise invalid_argument(message, "Leave `out` out. The user can name a project with WEBPITH_PROJECT.")
    hint = "Name a folder such as docs/vendor, or leave `out` out."
    if folder == project or not folder.is_relative_to(project) or folder.is_relative_to(own.parent):
        raise invalid_argument(f"`out` must be a folder inside the project ({project}), and {shown} is not.", hint)
    for name in folder.relative_to(project).parts:
        # Tools read settings, hooks and prompts from hidden folders. A tilde can spell those on Windows: GIT~1.
        is_hidden = name.startswith(".") and name != ".webpith"
        if is_hidden or name.lower() in _FOREIGN_FOLDERS or re.search(r"~\d|[:\x00-\x1f]", name):
            raise invalid_argument(f"`out` may not be inside {one_line(name, 60)}, which other tools own.", hint)
    return folder


def safe_name(text: str, max_bytes: int = 80) -> str:
    """One part of a path, valid on every system, neither hidden nor like a flag. Compare names by `name_key`."""
    name = _UNSAFE.sub("-", unicodedata.normalize("NFC", text))
    name = name.encode()[:max_bytes].decode(errors="ignore").strip(".-") or "_"
    reserved = _DEVICE.match(name) or _INSTRUCTIONS.match(name)
    return f"{name[: reserved.end()]}_{name[reserved.end() :]}" if reserved else name


def name_key(path: str) -> str:
    """Equal for paths that some file system takes for the same."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFD", path.upper()).casefold()


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


class OutputFolder:
    """Files under one folder, by relative POSIX paths. `is_ours` tells from a file's bytes whether it may go."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def is_free(self, path: str) -> bool:
        """Nothing stands there, and no file or link stands in the place of a folder above it."""
        return self._is_reachable(path) and not os.path.lexists(self.root / path)

    def read(self, path: str) -> bytes | None:
        """None unless it is a plain file, reached through no link."""
        with suppress(OSError):
            if self._is_reachable(path) and stat.S_ISREG((self.root / path).lstat().st_mode):
                return (self.root / path).read_bytes()
        return None

    def write(self, path: str, data: bytes, is_ours: Callable[[bytes], bool] = lambda _: False) -> bool:
        """False, with nothing touched, if a file of someone else's or an edited one is in the way."""
        if not self.is_free(path):
            present = self.read(path)
            if present == data:
                return True
            if present is None or not is_ours(present):
                return False
        try:
            write_atomically(self.root / path, data)
        except OSError as error:
            raise write_failed(self.root / path, error) from None
        return True

    def remove(self, path: str, is_ours: Callable[[bytes], bool]) -> bool:
        """Delete a file of ours, and the folders that this empties. False if a file that is not ours stays."""
        present = self.read(path)
        if present is None or not is_ours(present):
            return self.is_free(path)
        try:
            (self.root / path).unlink()
        except OSError as error:
            raise write_failed(self.root / path, error) from None
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self.root / parent).rmdir()
        return True

    def sweep(self) -> None:
        """Delete the drafts that a killed `write` left behind. Only for who holds the lock."""
        for place, _, names in os.walk(self.root):
            for name in filter(_DRAFT.fullmatch, names):
                with suppress(OSError):
                    Path(place, name).unlink()

    def _is_reachable(self, path: str) -> bool:
        parts = path.split("/")
        if any(part in ("", ".", "..") or "\\" in part or ":" in part or "\0" in part for part in parts):
            return False
        place = str(self.root)
        for part in parts[:-1]:
            place += os.sep + part
            try:
                found = os.lstat(place)
            except OSError:
                return True
            is_junction = getattr(found, "st_reparse_tag", 0) == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", None)
            if is_junction or not stat.S_ISDIR(found.st_mode):
                return False
        return True


@contextmanager
def locked(root: Path) -> Iterator[Path]:
    """Hold a folder against other calls, or raise `busy`. Gives its hidden folder, for the caller's own records."""
    home = root / ".webpith"
    try:
        home.mkdir(parents=True, exist_ok=True)
        if home.is_symlink() or any(entry.is_symlink() for entry in home.iterdir()):
            raise invalid_argument(f"{home} is a link, or holds one.", "Remove it, or name another `out`.")
    except OSError as error:
        raise write_failed(root, error) from None
    with try_lock(home / "lock", write_failed) as is_held:
        if not is_held:
            raise WebpithError("busy", f"Another call is writing to {root}.", "Wait for it, or name another `out`.")
        OutputFolder(home).write(".gitignore", b"*\n")
        yield home


def write_failed(path: Path, error: Exception) -> WebpithError:
    message = f"{path} can't be written: {getattr(error, 'strerror', error)}."
    return WebpithError("write_failed", message, "Make room or name another `out`, then run it again.")
