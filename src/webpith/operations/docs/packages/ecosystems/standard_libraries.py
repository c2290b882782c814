"""The standard libraries of Python and Node, at the version of the project's interpreter."""

import platform
import re
import sys
import sysconfig
from collections.abc import Collection, Sequence
from pathlib import Path

from webpith.content.versions import in_series, version_key
from webpith.runtime import Runtime

from ..project import Project, files_under, read_text
from ..registry import Registry, reported
from .contract import Ecosystem, Installed, stamp_of
from .python_environments import environments

_NODE_MODULES = """assert async_hooks buffer child_process cluster console crypto dgram diagnostics_channel dns events
fs http http2 https inspector module net os path perf_hooks process querystring readline repl stream string_decoder
timers tls tty url util v8 vm wasi worker_threads zlib"""
_MOST_NOTES = 6
_NOT_THE_LIBRARY = {"test", "idlelib", "lib2to3", "turtledemo", "pydoc_data", "ensurepip", "encodings"}


class StandardLibrary(Ecosystem):
    """It has no registry: its one package is named as its prefix is, and comes with the interpreter."""

    name_pattern = r"\w[\w./]*"
    modules: Collection[str]
    package_prefix: str
    """That of the ecosystem whose projects use it."""

    def has_module(self, text: str) -> bool:
        return text.lower() in self.prefixes or re.split("[./]", text)[0] in self.modules

    def identify(self, project: Project, text: str, listed: Collection[str]) -> tuple[str, str]:
        return self.prefixes[0], "" if text.lower() in self.prefixes else text

    async def interpreter(self, runtime: Runtime, project: Project, module: str) -> tuple[str, str, Installed | None]:
        """Its version, where that comes from, and its library's files if they are on this machine."""
        raise NotImplementedError

    async def registries(self, runtime: Runtime, name: str) -> list[Registry]:
        return []


class PythonLibrary(StandardLibrary):
    prefixes = ("python", "cpython")
    language = "python"
    modules = sys.stdlib_module_names
    package_prefix = "pypi"

    async def interpreter(self, runtime: Runtime, project: Project, module: str) -> tuple[str, str, Installed | None]:
        version_given, file = _stated(project, ".python-version")
        for environment in environments(project):
            if version_given and not project.runs_with(project.here, environment):
                continue
            settings = dict(re.findall(r"(?m)^([\w-]+) *= *(.*?) *$", read_text(environment / "pyvenv.cfg")))
            stated = [settings.get("version_info") or settings.get("version", "")]
            stated += [each.name.removeprefix("python-") for each in environment.glob("conda-meta/python-[0-9]*")]
            if version := next(filter(None, (re.match(r"(\d+\.\d+)(?:\.\d+)?", each) for each in stated)), None):
                home = Path(re.sub(r"^[/\\]{2}.*|\0", "", settings.get("home", "")) or environment)
                folders = [home.parent / f"lib/python{version[1]}", home / f"lib/python{version[1]}", home / "Lib"]
                root = next((folder for folder in folders if (folder / "os.py").is_file()), None)
                return (
                    version[0],
                    f"the interpreter of {project.shown(environment)}",
                    _library(root, version[0], module),
                )
        own, root = platform.python_version(), Path(sysconfig.get_path("stdlib"))
        if version_given and not in_series(own, version_given):
            return version_given, f"as {file} says", None
        why = f"as {file} says" if file else "the one that runs webpith, as the project names none"
        return own, why, _library(root, own, module)

    def release_notes(self, since: str, version: str) -> dict[str, str]:
        first, last = ((*version_key(each)[0], 0)[1] for each in (since, version))
        minors = range(max(first + 1, last - _MOST_NOTES), last + 1)
        return {f"https://docs.python.org/3/whatsnew/3.{minor}.html": f"3.{minor}" for minor in minors}

    def sites(self, name: str, version: str, module: str) -> Sequence[str]:
        return [f"https://docs.python.org/{'.'.join(version.split('.')[:2])}/"]


class NodeLibrary(StandardLibrary):
    prefixes = ("node", "nodejs", "node.js")
    language = "typescript"
    modules = _NODE_MODULES.split()
    package_prefix = "npm"

    async def interpreter(self, runtime: Runtime, project: Project, module: str) -> tuple[str, str, Installed | None]:
        version, file = _stated(project, ".nvmrc", ".node-version")
        if version:
            return version, f"as {file} says", None
        return await reported(runtime, ("node", "--version"), r"v([\d.]+)", seconds=60), "the one on the PATH", None

    def release_notes(self, since: str, version: str) -> dict[str, str]:
        first, last = (version_key(each)[0][0] for each in (since, version))
        folder = "https://raw.githubusercontent.com/nodejs/node/main/doc/changelogs"
        return {f"{folder}/CHANGELOG_V{major}.md": "" for major in range(max(first, last - _MOST_NOTES), last + 1)}

    def sites(self, name: str, version: str, module: str) -> Sequence[str]:
        folder = f"v{version}" if version.count(".") == 2 else f"latest-v{version.partition('.')[0]}.x"
        return [f"https://nodejs.org/docs/{folder}/api/{module.partition('/')[0] or 'index'}.html"]


def _stated(project: Project, *names: str) -> tuple[str, str]:
    """The version in the nearest such file, and the file."""
    for path in (folder / name for folder in project.folders if project.here.is_relative_to(folder) for name in names):
        if found := re.search(r"(?m)^\s*(?:v|c?python[-@]?)?(\d+(?:\.\d+){0,2})", project.text(path)):
            return found[1], project.shown(path)
    return "", ""


def _library(root: Path | None, version: str, module: str) -> Installed | None:
    """One module's files, with those of the Python version of a compiled one, or else the whole library's."""
    if root is None or not (root / "os.py").is_file():
        return None
    top = module.partition(".")[0]
    names = [top, f"_py{top}", f"_{top}_abc"] if top else sorted(sys.stdlib_module_names - _NOT_THE_LIBRARY)
    names += ["posixpath", "genericpath"] if top == "os" else []
    tops = [name + suffix for name in names for suffix in ("", ".py")]
    return Installed(
        "python", version, root, root, lambda: files_under(root, tops), f"{top} {stamp_of(root / 'os.py')}"
    )
