"""`webpith allow`."""

import re

import click

from webpith.errors import WebpithError, invalid_argument
from webpith.printable import one_line
from webpith.system.net.addresses import HostList
from webpith.system.net.urls import tidy, without_login
from webpith.system.settings.load import allowed_hosts_file, saved_hosts
from webpith.system.store.files import write_atomically

from .operation import exit_with, say, warn


@click.command("allow")
@click.argument("hosts", nargs=-1)
@click.option("--forget", is_flag=True, help="Take these hosts off the list.")
def command(hosts: tuple[str, ...], forget: bool) -> None:
    """Let private hosts be read from now on, as in `webpith allow localhost:3000`. With none, list them."""
    try:
        saved = saved_hosts()
        named = [_entry(host) for host in " ".join(hosts).replace(",", " ").split()]
        if forget and not (named and set(named) <= set(saved)):
            raise invalid_argument("--forget takes hosts that are saved.", "`webpith allow` lists them.")
        if named:
            _save([host for host in saved if host not in named] + ([] if forget else named))
            warn(f"{'No longer allowed' if forget else 'Allowed'}: {', '.join(named)}")
        elif saved:
            say("\n".join(saved))
        else:
            warn("No host is saved.")
    except WebpithError as error:
        raise exit_with(error) from None


def _entry(typed: str) -> str:
    """A pasted URL stands for its host and port."""
    entry = without_login(tidy(typed)).lower()
    if not re.fullmatch(r"[^/]+/\d+", entry):  # which is a range
        entry = re.split("[/?#]", re.sub(r"^\w+://", "", entry))[0]
    try:
        HostList([entry])
    except ValueError:
        hint = "Write it as localhost:3000, *.corp.example or 10.0.0.0/8."
        raise invalid_argument(f'"{one_line(entry, 80)}" is not a host, address or range.', hint) from None
    return entry


def _save(hosts: list[str]) -> None:
    path = allowed_hosts_file()
    try:
        write_atomically(path, "".join(f"{host}\n" for host in dict.fromkeys(hosts)).encode(), private=True)
    except OSError as error:
        raise WebpithError("write_failed", f"{path} can't be written: {error.strerror}.") from None
