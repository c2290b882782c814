"""`webpith mcp`."""

import click

from .commands import config_file, settings_flags


@click.command("mcp", params=settings_flags())
def command(config: str | None) -> None:
    """Serve the tools over MCP, on standard input and output."""
    from webpith.mcp_server import serve

    serve(config_file(config))
