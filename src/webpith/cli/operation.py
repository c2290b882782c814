"""Build a command from an operation and its options, so that flags, `--json` and exit codes are alike everywhere."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

import click
import msgspec
from msgspec import Struct, inspect

from webpith.call import Call
from webpith.errors import WebpithError
from webpith.options import Parameter, parameters, parse_options
from webpith.printable import printable
from webpith.runtime import Runtime
from webpith.system.settings import load_settings

from .commands import config_file, settings_flags
from .progress import ProgressLine

S = TypeVar("S", bound=Struct)
R = TypeVar("R")

_HINT = re.compile(r"(?<![^\s(`])([a-z_]+)=([\w-]+|(?=\S))")
_USAGE_CODES = ("invalid_argument", "invalid_setting")


def operation(
    name: str,
    description: str,
    options: type[S],
    run: Callable[[Runtime, S, Call], Awaitable[R]],
    *,
    argument: str | None,
    show: Callable[[R, S], None],
    succeeded: Callable[[R], bool] = lambda _: True,
    prepare: Callable[[dict[str, Any]], None] = lambda _: None,
    extra: tuple[click.Parameter, ...] = (),
) -> click.Command:
    """`argument` names the positional option. `prepare` may rewrite the values, and must take out those of `extra`."""
    known = parameters(options)

    def invoke(as_json: bool, config: str | None, allow_hosts: tuple[str, ...], **values: Any) -> None:
        values = {key: value for key, value in values.items() if value is not None and value != ()}
        if argument in values and not known[argument].is_list:
            values[argument] = " ".join(values[argument])  # a query needs no quotes
        try:
            prepare(values)
            parsed = parse_options(options, values)
            result = asyncio.run(_run(run, parsed, config_file(config), allow_hosts))
        except WebpithError as error:
            if as_json and error.code not in _USAGE_CODES:
                print_json({"error": error.failure})
            raise exit_with(error) from None
        try:
            if as_json:
                print_json(result)
            else:
                show(result, parsed)
            sys.stdout.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the flush at exit would fail again
            if not isinstance(error, BrokenPipeError):  # a reader such as `head` has all that it wants
                raise exit_with(WebpithError("write_failed", f"Output failed: {error.strerror}.")) from None
        sys.exit(0 if succeeded(result) else 1)

    flags: list[click.Parameter] = [click.Argument([argument], nargs=-1)] if argument else []
    flags += [_flag(parameter) for parameter in known.values() if parameter.name != argument]
    flags += [
        *extra,
        click.Option(["--json", "as_json"], is_flag=True, help="Print the library's result as JSON."),
        click.Option(["--allow-hosts"], multiple=True, metavar="HOSTS", help="More private hosts to allow."),
        *settings_flags(),
    ]
    return click.Command(name, callback=invoke, params=flags, help=description)


def exit_with(error: WebpithError) -> SystemExit:
    warn(f"webpith: {error}")
    return SystemExit(2 if error.code in _USAGE_CODES else 1)


def say(text: str) -> None:
    """Content, to standard output."""
    text = printable(text)
    sys.stdout.write(text if text.endswith("\n") else text + "\n")
    sys.stdout.flush()


def warn(text: str) -> None:
    """All that is not content, to standard error."""
    print(printable(_HINT.sub(_as_flag, text)), file=sys.stderr, flush=True)


def _as_flag(hint: re.Match[str]) -> str:
    """Hints are written for tools, as `via=browser`. Here the same is typed `--via browser`."""
    context, (name, value) = click.get_current_context(silent=True), hint.groups()
    flags = [flag for flag in context.command.params if isinstance(flag, click.Option)] if context else []
    if not (flag := next((flag for flag in flags if flag.name == name), None)):
        return hint[0]
    if flag.is_flag:
        return (flag.secondary_opts if value == "false" and flag.secondary_opts else flag.opts)[0]
    return f"{flag.opts[-1]} {value}"


def print_json(result: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(result)).decode(), flush=True)


async def _run(
    run: Callable[[Runtime, S, Call], Awaitable[R]], options: S, config: str | None, hosts: tuple[str, ...]
) -> R:
    runtime = Runtime(load_settings(config))
    runtime.one_shot = True
    cancel, loop = asyncio.Event(), asyncio.get_running_loop()

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait
        loop.call_soon_threadsafe(cancel.set)

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    async with runtime.closing:
        for host in ",".join(hosts).replace(",", " ").split():
            runtime.guard.allow(host)
        with ProgressLine(sys.stderr) as line:
            return await run(runtime, options, Call(line.show, cancel))


def _flag(parameter: Parameter) -> click.Option:
    flag = "--" + parameter.name.replace("_", "-")
    description = parameter.description
    if isinstance(parameter.type, inspect.BoolType):
        spelling = flag if parameter.default is False else f"{flag}/--no-{flag[2:]}"
        return click.Option([spelling, parameter.name], is_flag=True, default=None, help=description)
    if parameter.default not in (None, "", (), [], {}) and not isinstance(parameter.default, Mapping):
        description += f"  [default: {parameter.default}]"
    metavar = "|".join(parameter.choices) or ("N" if hasattr(parameter.type, "ge") else "TEXT")
    return click.Option([flag, parameter.name], multiple=parameter.is_list, metavar=metavar, help=description)
