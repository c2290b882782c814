"""The server as a client starts it: the command, the variables that it needs, and a trial run."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from webpith import __version__
from webpith.errors import invalid_setting
from webpith.options import parameters
from webpith.printable import one_line
from webpith.system.settings import Settings
from webpith.system.settings.load import variables

_NETWORK_SETTINGS = ("proxy", "https_proxy", "http_proxy", "all_proxy", "no_proxy", "ca_file", "ca_dir")
_GIVEN_BY_EVERY_CLIENT = ("HOME", "USER", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP")
_TRIAL_SECONDS = 60


def server_command() -> list[str]:
    """With a full path, since a desktop application does not have the shell's PATH."""
    if any(Path(folder, "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents[:2]):
        message = f"This webpith runs from a cache ({sys.prefix}), which may be emptied at any time."
        raise invalid_setting(message, "Install it with `uv tool install` or pipx, and run `webpith setup` from there.")
    script = Path(sysconfig.get_path("scripts"), "webpith.exe" if sys.platform == "win32" else "webpith")
    # Without -P, the files of whatever project the client is in could be imported.
    return [str(script), "mcp"] if script.is_file() else [sys.executable, "-P", "-m", "webpith", "mcp"]


def network_variables() -> dict[str, str]:
    """The proxies and certificates that this shell names."""
    names = [name for setting in _NETWORK_SETTINGS for name in variables(parameters(Settings)[setting])]
    return {name: value for name, value in sorted(os.environ.items()) if name in names and value.strip()}


def variable_names() -> list[str]:
    """For a client that passes variables on by name: the usual ones for the network, and all of ours that are set."""
    settings = parameters(Settings)
    usual = [name for setting in _NETWORK_SETTINGS for name in variables(settings[setting])[1:]]
    ours = [name for setting in settings.values() for name in variables(setting)]
    return usual + [name for name in (*ours, "XDG_CONFIG_HOME", "XDG_DATA_HOME") if os.environ.get(name)]


def try_server(command: list[str]) -> list[str]:
    """The names of the tools that it lists, when started with as bare an environment as a desktop client's."""
    client = {"name": "webpith setup", "version": __version__}
    opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": opening},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    environment = {name: os.environ[name] for name in _GIVEN_BY_EVERY_CLIENT if name in os.environ}
    environment |= {"PATH": os.defpath} | network_variables()
    try:
        done = subprocess.run(
            command, input=lines.encode(), capture_output=True, cwd=Path.home(), env=environment, timeout=_TRIAL_SECONDS
        )
        for reply in map(json.loads, done.stdout.splitlines()):
            if reply.get("id") == 2 and "result" in reply:
                return [tool["name"] for tool in reply["result"]["tools"]]
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it listed no tools"
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    message = f"The server does not start as a client would start it: {one_line(cause, 300)}"
    raise invalid_setting(message, "If it depends on this shell's variables, install webpith again.")
