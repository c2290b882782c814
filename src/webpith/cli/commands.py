"""The commands. Each is the `command` of the module of its name, imported only when it runs."""

import os
from importlib import import_module

import click

from webpith import __version__

COMMANDS = (
    "fetch",
    "search",
    "docs",
    "use",
    "map",
    "pull",
    "query",
    "research",
    "check",
    "status",
    "cache",
    "login",
    "allow",
    "setup",
    "mcp",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __package__).command if cmd_name in COMMANDS else None


def settings_flags() -> list[click.Parameter]:
    """These may stand before a command or after it."""

    def trace(_: click.Context, __: click.Parameter, is_set: bool) -> None:
        if is_set:
            os.environ["WEBPITH_VERBOSE"] = "1"

    about = "Trace requests, routes and the cache on standard error."
    return [
        click.Option(["--config"], metavar="FILE", help="A settings file, TOML or JSON, on top of the usual ones."),
        click.Option(["--verbose"], is_flag=True, expose_value=False, callback=trace, help=about),
    ]


def config_file(given: str | None) -> str | None:
    """`--config` may stand before the command or after it."""
    return given or click.get_current_context().find_root().params.get("config")


@click.group(
    cls=_Commands,
    params=settings_flags(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="webpith")
def webpith(config: str | None) -> None:
    """The web for coding agents: fetch, search, crawl, offline query and cited research."""
