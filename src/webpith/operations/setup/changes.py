"""Work out what must change in a client, and change it."""

import subprocess
from pathlib import Path

from msgspec import Struct

from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.system.settings import config_folder
from webpith.system.store.files import write_atomically
from webpith.system.store.output import digest_of, write_failed

from . import pi_package
from .clients import Client
from .config_file import ConfigFile, Table

_COMMAND_SECONDS = 120


class Change(Struct, frozen=True):
    """One client's change. Its own commands run first; what they leave undone is written into its file."""

    client: Client
    keys: tuple[str, ...]
    """The table in the client's file."""
    fields: Table | None
    """What to set there; None removes the table."""
    commands: list[list[str]]
    old_text: str = ""
    """The entry that is changed or removed. The user may have added keys or comments to it, so a copy is kept."""

    @property
    def copy_file(self) -> Path:
        return config_folder() / "old-entries" / f"{self.client.name}-{digest_of(self.old_text.encode())[:8]}.txt"

    @property
    def holds_password(self) -> bool:
        """Whether a proxy's is among the variables."""
        variables = (self.fields or {}).get("env", {})
        return any(name.lower().endswith("proxy") and "@" in str(value) for name, value in variables.items())


def plan(client: Client, command: list[str] | None) -> Change | None:
    """What makes the client start `command`, or for None forget webpith. None if it is so already."""
    file = ConfigFile(client.file)
    change = _plan_server(client, file, command) if client.entry else _plan_pi(client, file, undo=command is None)
    if change:
        file.edited(change.keys, change.fields)  # a file that can't take the change is refused before anything runs
    return change


def apply(change: Change) -> None:
    if change.old_text:
        try:
            write_atomically(change.copy_file, change.old_text.encode(), private=True)
        except OSError as error:
            raise write_failed(change.copy_file, error) from None
    if change.commands and not change.client.entry:
        _apply_by_pi(change)
        return
    for command in change.commands:
        _run(command, change.client)
    file = ConfigFile(change.client.file)  # read again: the client may have written to it since the plan
    present = file.table(change.keys)
    fields = None if change.fields is None else _differing(change.fields, present or {})
    if fields or (fields is None and present is not None):
        file.write(file.edited(change.keys, fields), private=change.holds_password)


def _apply_by_pi(change: Change) -> None:
    """pi writes paths in its own way, so its file is not edited. It reports success even if it could not read it."""
    before = pi_package.packages(ConfigFile(change.client.file))
    for command in change.commands:
        _run(command, change.client)
    if pi_package.packages(file := ConfigFile(change.client.file)) == before:
        raise file.refusal("was not changed by pi, which reads no comments or trailing commas")


def _plan_server(client: Client, file: ConfigFile, command: list[str] | None) -> Change | None:
    assert client.entry
    keys: tuple[str, ...] = (client.servers_key, "webpith")
    if client.name == "opencode" and file.table(keys) is None and file.table(("mcp", "servers")) is not None:
        keys = ("mcp", "servers", "webpith")  # the layout of version 2, which also reads that of version 1
    present, program = file.table(keys), client.executable
    if present and {"url", "httpUrl"} & present.keys():
        raise file.refusal("has a remote server named webpith")
    old_text = file.excerpt(keys) if present else ""
    if command is None:
        commands = [[program, *client.remove]] if program and client.remove else []
        return None if present is None else Change(client, keys, None, commands, old_text)
    try:
        fields = _differing(client.entry(command, present or {}), present or {})
    except TypeError:
        raise file.refusal("has an entry for webpith with a field of the wrong type") from None
    commands = [[program, *client.add, *command]] if program and client.add and present is None else []
    return Change(client, keys, fields, commands, old_text) if fields else None


def _plan_pi(client: Client, file: ConfigFile, *, undo: bool) -> Change | None:
    """A package that the user installed in another way stays, unless it is undone or its files are gone."""
    packages, program = pi_package.packages(file), client.executable
    unwanted = {}
    for source in map(pi_package.source_of, packages):
        if pi_package.is_webpith(source, client.folder):
            path = pi_package.local_path(source, client.folder)
            if not undo and (path is None or path.exists()):
                return None
            unwanted[source] = str(path or source)
    added = [] if undo else [str(pi_package.extension())]
    if not unwanted and not added:
        return None
    kept = [package for package in packages if pi_package.source_of(package) not in unwanted]
    steps = [["remove", source] for source in unwanted.values()] + [["install", source] for source in added]
    commands = [[program, *step] for step in steps] if program else []
    return Change(client, (), {"packages": [*kept, *added]}, commands, file.excerpt(["packages"]) if unwanted else "")


def _differing(wanted: Table, present: Table) -> Table:
    return {name: value for name, value in wanted.items() if present.get(name) != value}


def _run(command: list[str], client: Client) -> None:
    try:
        client.file.parent.mkdir(parents=True, exist_ok=True)  # Codex refuses a CODEX_HOME that does not exist
        done = subprocess.run(command, input=b"", capture_output=True, cwd=Path.home(), timeout=_COMMAND_SECONDS)
        if not done.returncode:
            return
        cause = (done.stderr or done.stdout).decode(errors="replace") or f"exit status {done.returncode}"
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    raise WebpithError("write_failed", f"`{client.program} {command[1]}` failed: {one_line(cause, 600)}")
