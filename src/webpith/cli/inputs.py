"""Files that the user names on the command line, however they were saved."""

import sys
from collections.abc import Iterable
from pathlib import Path

from webpith.content.files.sniff import decode
from webpith.errors import invalid_argument


def read_text(name: str) -> str:
    """A file that the user named, or standard input for `-`."""
    try:
        return decode(sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes(), None)
    except OSError as error:
        raise invalid_argument(f"{name} can't be read: {error.strerror}.", "Check the path.") from None


def gather_urls(arguments: Iterable[str], lists: Iterable[str]) -> list[str]:
    """The arguments, where `-` stands for the lines of standard input, and then the lines of some files."""
    urls = [url for argument in arguments for url in (_listed_urls("-") if argument == "-" else [argument])]
    return urls + [url for name in lists for url in _listed_urls(name)]


def _listed_urls(name: str) -> list[str]:
    lines = (line.strip() for line in read_text(name).splitlines())
    return [line for line in lines if line and not line.startswith("#")]
