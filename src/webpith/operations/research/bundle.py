"""A research bundle on disk: start one, add to one, and look up what its numbers cite."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from webpith.errors import WebpithError, invalid_argument
from webpith.runtime import Runtime
from webpith.system.store.output import OutputFolder, digest_of, locked, output_folder, safe_name

from . import reports
from .results import Evidence, Research, Source

FORMAT = 1
_LOCK_WAIT_SECONDS = 2.0
_MANIFEST, _SOURCES, _EVIDENCE = "data/manifest.json", "data/sources.json", "data/evidence.json"
_STATUS, _EVIDENCE_REPORT, _GAPS, _CLAIMS = "STATUS.md", "reports/EVIDENCE.md", "reports/GAPS.md", "reports/CLAIMS.md"


class _Manifest(Struct):
    webpith_bundle: int
    runs: list[reports.Run] = []
    files: dict[str, list[str]] = {}
    """The digests under which each file is webpith's own to replace."""


class Bundle:
    """A folder of sources, numbered evidence and reports, to which each research call adds."""

    def __init__(self, root: Path) -> None:
        """Reads what is there. Raises if adding to it would mean overwriting someone else's files."""
        self.root = root
        self._folder = folder = OutputFolder(root)
        try:
            saved = folder.read(_MANIFEST)
            self._manifest = msgspec.json.decode(saved, type=_Manifest) if saved else _Manifest(FORMAT)
            if self._manifest.webpith_bundle > FORMAT:
                raise invalid_argument(f"The bundle {root} was written by a newer webpith.", "Upgrade webpith.")
            self.sources = msgspec.json.decode(self._own_data(_SOURCES), type=list[Source])
            self.evidence = msgspec.json.decode(self._own_data(_EVIDENCE), type=list[Evidence])
        except (ValueError, RecursionError):
            raise self._not_ours(_MANIFEST) from None
        if not saved and not folder.is_free(_MANIFEST):
            raise self._not_ours(_MANIFEST)

    def add(self, result: Research, pages: dict[str, str], moment: str) -> None:
        """Write a call's findings, renumbering its evidence to follow the bundle's. `pages` is markdown by hash."""
        for source in result.sources:
            if source.outcome == "read":
                source.file = self._write_page(source, pages[source.hash])
        fresh = {source.url for source in result.sources if source.file}
        self.sources = [old for old in self.sources if old.file or old.url not in fresh]
        known = {(source.url, source.file) for source in self.sources}
        self.sources += [source for source in result.sources if (source.url, source.file) not in known]
        files = {source.hash: source.file for source in result.sources if source.file}
        for item in result.evidence:
            item.file = files[item.hash]
            self._add_evidence(item)
        runs = self._manifest.runs
        runs.append(reports.Run(result.question, result.queries, moment, result.gaps, list(result.notes)))
        left = self._replace(
            {
                _SOURCES: _json(self.sources),
                _EVIDENCE: _json(self.evidence),
                _STATUS: reports.status(runs, self.sources, self.evidence).encode(),
                _EVIDENCE_REPORT: reports.evidence_report(runs, self.evidence).encode(),
                _GAPS: reports.gaps_report(runs, self.sources, self.evidence).encode(),
            }
        )
        self._folder.write(_CLAIMS, reports.CLAIMS.encode())
        result.bundle = str(self.root)
        result.notes += [f"{path} was left as it is, since webpith did not write what it holds." for path in left]

    def _add_evidence(self, item: Evidence) -> None:
        for old in self.evidence:
            if (old.file, old.start, old.end) == (item.file, item.start, item.end):
                item.number, old.queries = old.number, list(dict.fromkeys(old.queries + item.queries))
                return
        item.number = len(self.evidence) + 1
        self.evidence.append(item)

    def _write_page(self, source: Source, markdown: str) -> str:
        data = markdown.encode()
        for old in self.sources:
            if old.hash == source.hash and old.file and self._folder.write(old.file, data):
                return old.file
        first = len(list((self.root / "sources").glob("*.md"))) + 1
        for number in range(first, first + 100):
            path = f"sources/{number:02}-{safe_name(source.title.lower() or 'page', 50)}.md"
            if self._folder.write(path, data):
                return path
        raise self._not_ours("sources")

    def _replace(self, files: dict[str, bytes]) -> list[str]:
        """The manifest first learns both versions of each file, so that a kill part-way disowns none of them."""
        owned = self._manifest.files
        for path, data in files.items():
            owned[path] = [*owned.get(path, []), digest_of(data)]
        self._write_manifest()

        def write(path: str) -> bool:
            return self._folder.write(path, files[path], lambda old: digest_of(old) in owned[path])

        left = [path for path in files if not write(path)]
        self._manifest.files = {path: digests if path in left else digests[-1:] for path, digests in owned.items()}
        self._write_manifest()
        return left

    def _write_manifest(self) -> None:
        self._folder.write(_MANIFEST, _json(self._manifest), lambda _: True)

    def _own_data(self, path: str) -> bytes:
        if self._folder.is_free(path):
            return b"[]"
        data = self._folder.read(path)
        if data is None or digest_of(data) not in self._manifest.files.get(path, ()):
            raise self._not_ours(path)
        return data

    def _not_ours(self, path: str) -> WebpithError:
        return invalid_argument(f"{self.root / path} is not as webpith wrote it.", "Name another folder.")


def add_to_bundle(root: Path, result: Research, pages: dict[str, str], moment: str) -> None:
    """Calls that add to one bundle take turns."""
    give_up = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            with locked(root):
                return Bundle(root).add(result, pages, moment)
        except WebpithError as error:
            if error.code != "busy" or time.monotonic() > give_up:
                raise
            time.sleep(0.02)


def bundle_folder(runtime: Runtime, out: str, question: str, *, by_model: bool) -> Path:
    if out:
        return output_folder(runtime.settings, out, by_model=by_model, kind="research")
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{safe_name(question.lower(), 40)}"
    return Path(runtime.settings.home).resolve() / "research" / name


async def remember(runtime: Runtime, root: str | None) -> None:
    await runtime.key_values.put(f"bundle {runtime.settings.project}", root, 7 * 86400)


def enclosing_bundle(draft: Path) -> str | None:
    return next((str(folder) for folder in draft.absolute().parents[:2] if (folder / _EVIDENCE).is_file()), None)


class CitedSource(Struct):
    url: str
    root: Path
    file: str
    hash: str

    def read(self) -> str:
        data = OutputFolder(self.root).read(self.file) or b""
        # Git on Windows checks files out with other line ends.
        if hashlib.sha256(data := data.replace(b"\r\n", b"\n")).hexdigest() != self.hash:
            raise WebpithError(
                "not_found", f"{self.root / self.file} is missing or was edited.", "Cite its URL.", phase="store"
            )
        return data.decode()


async def cited_sources(runtime: Runtime, name: str, *, by_model: bool) -> dict[str, CitedSource]:
    """What each `[n]` means in the named bundle, or else in this project's latest."""
    latest = await runtime.key_values.get(f"bundle {runtime.settings.project}")
    if not name and not latest:
        return {}
    root = output_folder(runtime.settings, name, by_model=by_model, kind="research") if name else Path(latest)
    with suppress(ValueError, RecursionError):
        evidence = msgspec.json.decode(OutputFolder(root).read(_EVIDENCE) or b"", type=list[Evidence])
        return {f"[{item.number}]": CitedSource(item.url, root, item.file, item.hash) for item in evidence}
    if name:
        raise invalid_argument(f"{root} is not a research bundle.", f"Name the folder that holds {_STATUS}.")
    return {}


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
