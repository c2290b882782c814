"""A client's configuration file, changed in one place and otherwise left as its owner wrote it."""

import codecs
import copy
import os
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from webpith.errors import WebpithError, invalid_setting
from webpith.system.store.files import write_atomically

from . import json_text, toml_text

Table = dict[str, Any]


class ConfigFile:
    """JSON with comments, or TOML. Its byte order mark, line ends, permissions and any link to it survive a change."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._format = toml_text if path.suffix == ".toml" else json_text
        self._target = Path(os.path.realpath(path))
        try:
            self._bytes = self._target.read_bytes() if os.path.lexists(self._target) else b""
            text = self._bytes.decode("utf-8-sig")
            self._line_end = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
            self._text = text.replace(self._line_end, "\n")
            self._data = self._format.parse(self._text)
        except OSError as error:
            raise self.refusal(f"can't be read: {error.strerror}") from None
        except UnicodeError:
            raise self.refusal("is not UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"can't be parsed: {error}") from None
        if not isinstance(self._data, dict):
            raise self.refusal("does not hold an object")

    def table(self, keys: Sequence[str]) -> Table | None:
        found: Any = self._data
        for key in keys:
            if (found := found.get(key)) is None:
                return None
            if not isinstance(found, dict):
                raise self.refusal(f"has a `{key}` that is not an object")
        return dict(found)

    def excerpt(self, keys: Sequence[str]) -> str:
        return str(self._format.excerpt(self._text, keys))

    def edited(self, keys: Sequence[str], fields: Mapping[str, Any] | None) -> bytes:
        """The file with these fields set in the table at `keys`, or for None without that table."""
        target = self._target  # it is replaced, which only its folder's permissions would prevent
        if target.exists() and not (target.stat().st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
            raise self.refusal("is read-only")
        text: str = (
            self._format.remove(self._text, keys) if fields is None else self._format.put(self._text, keys, fields)
        )
        try:
            is_exact = _without(self._format.parse(text), keys, fields) == _without(self._data, keys, fields)
        except ValueError:
            is_exact = False
        if not is_exact or (fields is None and text == self._text):
            raise self.refusal(
                f"has `{'.'.join(keys[:-1])}` in a form that webpith can't edit, such as an inline table"
            )
        mark = codecs.BOM_UTF8 if self._bytes.startswith(codecs.BOM_UTF8) else b""
        return mark + text.replace("\n", self._line_end).encode()

    def write(self, data: bytes, *, private: bool = False) -> None:
        try:
            before = self._target.stat() if self._target.exists() else None
            write_atomically(self._target, data, private=True)
            if before and not private:
                self._target.chmod(stat.S_IMODE(before.st_mode))
            if before and hasattr(os, "chown") and os.geteuid() == 0:  # under sudo the file must stay the user's
                os.chown(self._target, before.st_uid, before.st_gid)
        except OSError as error:
            raise WebpithError("write_failed", f"{self.path} can't be written: {error.strerror}.") from None

    def refusal(self, fault: str) -> WebpithError:
        return invalid_setting(f"{self.path} {fault}.", "It was left alone. Mend it, then run this again.")


def _without(data: Table, keys: Sequence[str], fields: Mapping[str, Any] | None) -> str:
    """All that an edit must leave as it is, in a form in which even `nan` equals itself."""
    rest = table = copy.deepcopy(data)
    for key in keys[:-1] if fields is None else keys:
        inner = table.pop(key, None) or {}
        table[key] = inner
        table = inner
    for name in keys[-1:] if fields is None else fields:
        table.pop(name, None)
    return repr(rest)
