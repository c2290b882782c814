"""Layer the settings' files, the environment and the caller's keywords. Later wins."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import platformdirs
from msgspec import Struct, inspect

from webpith.errors import invalid_setting
from webpith.options import Parameter, parameters, suggest

from .schema import Settings

_PATHS = ("home", "pages_dir", "project", "ca_file", "browser_path")


class LoadedSettings(Struct):
    settings: Settings
    sources: dict[str, str]
    """Where each setting that is not at its default came from."""
    files: dict[str, bool]
    """The files looked for, and whether each exists."""
    ignored: list[str]
    """What the project's file tried to set and may not."""


def config_folder() -> Path:
    return platformdirs.user_config_path("webpith", appauthor=False)


def allowed_hosts_file() -> Path:
    """What `webpith allow` writes, a host to a line. A file of its own leaves config.toml as the user wrote it."""
    return config_folder() / "allowed-hosts.txt"


def saved_hosts() -> list[str]:
    try:
        lines = allowed_hosts_file().read_text(encoding="utf-8-sig").splitlines()
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    except (OSError, ValueError) as error:
        raise invalid_setting(f"{allowed_hosts_file()} can't be read: {error}.", "Save it in UTF-8.") from None
    return [host for line in lines for host in line.partition("#")[0].split()]


def variables(parameter: Parameter) -> tuple[str, ...]:
    """The environment variables of a setting, strongest first."""
    return (f"WEBPITH_{parameter.name.upper()}", *parameter.extra.get("env", ()))


def load_settings(config: str | os.PathLike[str] | None = None, **keywords: object) -> LoadedSettings:
    try:
        here = Path.cwd()
    except OSError:
        raise invalid_setting("The working folder no longer exists.", "Start webpith in another.") from None
    known = parameters(Settings)
    values: dict[str, Any] = {}
    loaded = LoadedSettings(Settings(), {}, {}, [])

    def assign(name: str, value: object, source: str, key: str, base: Path) -> None:
        try:
            values[name] = _parse(known[name], value, base)
        except ValueError as error:
            raise invalid_setting(f"`{key}` in {source} is wrong: {error}.", "Correct or remove it.") from None
        loaded.sources[name] = source

    project = Path(str(keywords.get("project") or _variable("WEBPITH_PROJECT") or _enclosing_project(here)))
    user_files = [Path.home() / ".pi/web-access.json", Path.home() / ".pi/agent/web-access.json"]
    user_files.append(config_folder() / "config.toml")
    project_files = [folder / ".pi/web-access.json" for folder in dict.fromkeys([project, here])]
    project_files = [path for path in project_files if path not in user_files]
    named_files = [Path(config).expanduser()] if config else []
    if named_files and not named_files[0].is_file():
        raise invalid_setting(f"The config file {config} does not exist.", "Check the path.")

    for path in user_files + project_files + named_files:
        loaded.files[str(path)] = exists = os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises on a closed folder
        for name, key, value in _entries(path) if exists else ():
            trust = known[name].extra.get("project")
            if (
                path in project_files
                and path not in named_files
                and (not trust or (trust == "key" and values.get(name)))
            ):
                loaded.ignored.append(f"`{key}` in {path}")
            elif value or trust != "key":
                assign(name, value, str(path), key, path.parent)

    for name, parameter in known.items():
        for variable in reversed(variables(parameter)):
            text = _variable(variable)
            if text is not None and (text.strip() or "" in parameter.choices):
                assign(name, text, f"the variable {variable}", name, here)

    for name, value in keywords.items():
        if name not in known:
            raise invalid_setting(f"There is no setting `{name}`.", suggest(name, known))
        if value is not None:
            assign(name, value, "the arguments", name, here)

    if saved := saved_hosts():
        values["allow_hosts"] = tuple(dict.fromkeys([*values.get("allow_hosts", ()), *saved]))
        loaded.sources["allow_hosts"] = " and ".join(
            filter(None, [loaded.sources.get("allow_hosts"), "`webpith allow`"])
        )
    values["home"] = values.get("home") or str(platformdirs.user_data_path("webpith", appauthor=False))
    values["project"] = str(Path(values.get("project") or project).resolve())
    loaded.settings = Settings(**values)
    return loaded


def _variable(name: str) -> str | None:
    """A client with no value for a placeholder, such as ${workspaceFolder}, may pass it on as written."""
    text = os.environ.get(name)
    return None if text and re.fullmatch(r"\$\{[\w.:]+\}", text) else text


def _enclosing_project(here: Path) -> Path:
    # A repository of dotfiles in the home folder must not make one project of everything below it.
    folders = [folder for folder in (here, *here.parents) if folder != Path.home()]
    return next((folder for folder in folders if os.path.exists(folder / ".git")), here)  # noqa: PTH110


def _parse(parameter: Parameter, value: object, base: Path) -> Any:
    if isinstance(value, str):
        value = text = value.strip()
        if parameter.is_list:
            value = re.findall(r"[^\s,;]+", text)
        elif isinstance(parameter.type, inspect.DictType):
            value = msgspec.json.decode(text)
    parsed = parameter.parse(value)
    return str(base.absolute() / Path(parsed).expanduser()) if parsed and parameter.name in _PATHS else parsed


def _entries(path: Path) -> Iterator[tuple[str, str, object]]:
    """Yield (setting, key as written, value). JSON files are shared with other tools, so their keys may be foreign."""
    is_ours = path.suffix.lower() == ".toml"
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = (msgspec.toml if is_ours else msgspec.json).decode(text, type=dict) if text.strip() else {}
    except (OSError, ValueError, RecursionError) as error:
        form = "TOML" if is_ours else "JSON"
        raise invalid_setting(f"{path} can't be read: {error}.", f"Save it as valid {form}, in UTF-8.") from None
    names = {_fold(name): name for name in parameters(Settings)}
    pending = list(table.items())
    for key, value in pending:
        if (name := names.get(_fold(key))) and (name == "hosts" or not isinstance(value, dict)):
            if value is not None:
                yield name, key, value
        elif isinstance(value, dict):
            pending += [(f"{key}.{inner}", item) for inner, item in value.items()]
        elif is_ours:
            raise invalid_setting(f"`{key}` in {path} is not a setting.", suggest(key, names.values()))


def _fold(key: str) -> str:
    """`exaApiKey`, `exa.apiKey` and `exa_api_key` are one key."""
    return re.sub(r"[\W_]", "", key).lower()
