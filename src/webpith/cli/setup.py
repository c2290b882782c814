"""`webpith setup`."""

import json
import re
import shlex
import sys

import click

from webpith.errors import WebpithError
from webpith.operations.setup.changes import Change, apply, plan
from webpith.operations.setup.clients import Client, all_clients, choose_clients
from webpith.operations.setup.server import server_command, try_server
from webpith.printable import counted
from webpith.system.browser.finding import find_browsers
from webpith.system.settings import load_settings
from webpith.tools.instructions import agents_lines

from .operation import exit_with, say, warn


@click.command("setup")
@click.argument("names", nargs=-1, metavar="[CLIENT]...")
@click.option("--yes", "-y", is_flag=True, help="Make the changes without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the changes.")
@click.option("--undo", is_flag=True, help="Take webpith out again.")
def command(names: tuple[str, ...], yes: bool, dry_run: bool, undo: bool) -> None:
    """Add webpith to the coding agents that are installed, or to those named.

    They are claude-code, claude-desktop, codex, cursor, vscode, opencode, gemini and pi.
    """
    try:
        clients = choose_clients(names)
        server = None if undo else server_command()
        if not clients:
            say(f"No client was found. To set one up anyway, name it: {', '.join(c.name for c in all_clients())}.")
        succeeded = [_set_up(client, server, ask=not yes, dry_run=dry_run) for client in clients]
        if dry_run:
            say("Nothing was changed: this was a dry run.")
        elif server:
            _report_on_server(server)
    except WebpithError as error:
        raise exit_with(error) from None
    sys.exit(0 if all(succeeded) else 1)


def _set_up(client: Client, server: list[str] | None, *, ask: bool, dry_run: bool) -> bool:
    try:
        if not (change := plan(client, server)):
            say(f"{client.title}: {'already set up' if server else 'does not have webpith'}.")
            return True
        say(_described(change))
        if dry_run:
            return True
        if ask and not _is_confirmed():
            say("  Skipped.")
            return True
        apply(change)
    except WebpithError as error:
        warn(f"{client.title}: {error.failure.message} {error.failure.hint}".rstrip())
        return False
    say(f"  Done. It takes effect when {client.title} next starts.")
    return True


def _described(change: Change) -> str:
    lines = [f"{change.client.title}: {change.client.file}"]
    lines += [f"  run {shlex.join(command)}" for command in change.commands]
    if change.fields is None:
        lines.append(f"  remove {'.'.join(change.keys)}")
    for name, value in (change.fields or {}).items():
        lines.append(f"  set {'.'.join([*change.keys, name])} = {json.dumps(_masked(value), ensure_ascii=False)}")
    if change.old_text:
        lines.append(f"  keep a copy of the old entry in {change.copy_file}")
    if change.holds_password:
        lines.append("  make the file readable by you alone, since it will hold a proxy's password")
    return "\n".join(lines)


def _masked(value: object) -> object:
    """A table is the entry's variables, among which the user may have put keys."""
    if not isinstance(value, dict):
        return value
    is_shown = re.compile(r"(?i)proxy$|_file$|_dir$|_project$").search
    return {name: re.sub(r".*@", "****@", str(text)) if is_shown(name) else "****" for name, text in value.items()}


def _is_confirmed() -> bool:
    try:
        return click.confirm("  Make this change?", default=True)
    except click.Abort:
        warn("\nStopped without making it. `--yes` makes changes without asking.")
        sys.exit(1)


def _report_on_server(server: list[str]) -> None:
    tools = try_server(server)
    say(f"\nThe server starts, and offers {counted(len(tools), 'tool')}.")
    settings = load_settings().settings
    try:
        say(f"Browser: {find_browsers(settings)[0]}")
    except WebpithError as error:
        say(f"No browser, which only pages that need scripts or clicks require. {error.failure.message}")
        say(f"  {error.failure.hint}")
    say(f"\nAgents choose webpith more often with these lines in AGENTS.md or CLAUDE.md:\n\n{agents_lines(tools)}")
