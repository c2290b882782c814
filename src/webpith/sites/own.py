"""The user's own readers: files in the config folder, and entry points of installed packages."""

import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from types import ModuleType

from msgspec import Struct

from webpith.printable import one_line
from webpith.runtime import Runtime
from webpith.system.settings.load import config_folder

from .catalog import SiteReader

GROUP = "webpith.readers"


class OwnReaders(Struct):
    readers: list[SiteReader] = []
    problems: list[str] = []


def own_readers(runtime: Runtime) -> OwnReaders:
    return runtime.shared(_load)


def _load(runtime: Runtime) -> OwnReaders:
    own = OwnReaders()
    for name, place, load in (*_files(), *_entry_points(runtime.settings.project)):
        try:
            with redirect_stdout(sys.stderr):  # stdout carries the command's result, or MCP
                own.readers.append(_checked(name, load()))
        except (Exception, SystemExit) as error:
            reason = one_line(runtime.secrets.redact(f"{type(error).__name__}: {error}"), 160)
            own.problems.append(f"The user's reader {place} is broken, and was skipped ({reason}).")
    return own


def _checked(name: str, module: ModuleType) -> SiteReader:
    if not inspect.iscoroutinefunction(getattr(module, "read", None)):
        raise TypeError("it needs `async def read(api, url)`")
    re.compile(getattr(module, "PATH", ""))
    hosts = [module.HOSTS] if isinstance(module.HOSTS, str) else module.HOSTS
    names = [re.sub(r"^(?:\w+://)?(?:www\.)?|(?::\d+)?(?:/.*)?$", "", host.strip().lower()) for host in hosts]
    return SiteReader(name.lower(), module, names)


def _files() -> Iterator[tuple[str, str, Callable[[], ModuleType]]]:
    with suppress(OSError):
        for path in sorted((config_folder() / "readers").iterdir()):
            if path.suffix.lower() == ".py" and not path.name.startswith(("_", ".")):
                yield path.stem, str(path), partial(_run_file, path)


def _run_file(path: Path) -> ModuleType:
    module = ModuleType(f"webpith_reader_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # where a struct's annotations are looked up
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _entry_points(project: str) -> Iterator[tuple[str, str, Callable[[], ModuleType]]]:
    """`importlib.metadata` would slow every start, and under `python -m` it would look in the project's folder."""
    untrusted = {Path(project), Path.cwd().resolve()}
    for folder in dict.fromkeys(Path(entry).resolve() for entry in sys.path):
        names: list[str] = []
        with suppress(OSError):
            names = [] if folder in untrusted else sorted(os.listdir(folder))  # noqa: PTH208 - a third of the time
        for name in (name for name in names if name.endswith("-info")):
            with suppress(OSError, ValueError, TypeError):
                if GROUP.encode() in (folder / name / "entry_points.txt").read_bytes():
                    from importlib.metadata import PathDistribution

                    for point in PathDistribution(folder / name).entry_points.select(group=GROUP):
                        yield point.name, f"{point.name} ({point.value})", point.load
