"""`webpith mcp`."""

import gc

import click

from .commands import config_file, settings_flags


@click.command("mcp", params=settings_flags())
def command(config: str | None) -> None:
    """Serve the tools over MCP, on standard input and output."""
    gc.disable()  # importing makes many objects and no garbage
    from webpith.mcp_server import serve

    gc.freeze()
    gc.enable()
    serve(config_file(config))
