"""What can be done in a page, and how people and models write it."""

import re
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

Action = Literal[
    "click", "fill", "select", "check", "press", "hover", "scroll", "wait", "back", "goto", "resize", "screenshot"
]

MAX_STEPS = 50

_SIZE = re.compile(r"(\d{3,4})\s*[x×, ]\s*(\d{3,4})", re.I)
# Not a shell's rules, which would take the apostrophe out of a label and the backslash out of a password.
_QUOTED = re.compile(r"""(?:"(?:\\"|[^"])*"|'[^']*')(?!\S)""")
_WORD = re.compile(rf"{_QUOTED.pattern}|\S+")
_LARGEST_SIDE = 4000
_NEED_A_TARGET = ("click", "fill", "select", "check", "hover")
_TAKE_NO_TARGET = ("goto", "resize")
_ACTIONS = {"type": "fill", "key": "press", "goback": "back", "navigate": "goto", "open": "goto", "reload": "goto"}
_ACTIONS |= {"waitfor": "wait", "size": "resize", "setsize": "resize", "viewport": "resize", "uncheck": "check"}
# Written as words, these take a target of several words with no quotes, and then only such a value.
_FEW_VALUES = {
    "click": "accept",
    "hover": "accept",
    "check": "true|false|on|off|yes|no",
    "uncheck": "",
    "screenshot": "",
}
_FEW_VALUES |= {"wait": r"gone|hidden|[\d.]+m?s?"}
_KEYS = {"action": "do", "selector": "target", "ref": "target", "label": "target"}
_KEYS |= {"text": "value", "key": "value", "url": "value"}


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    """One thing to do in a page."""

    do: Action
    target: str = ""
    value: str = ""

    def __post_init__(self) -> None:
        if self.do in _NEED_A_TARGET and not self.target:
            raise ValueError(f"{self.do} needs a `target`")
        if self.do == "press" and not self.value:
            raise ValueError("press needs a key as its `value`")
        if self.do == "resize" and not all(100 <= side <= _LARGEST_SIDE for side in self.size):
            raise ValueError(f"resize needs a `value` such as 375x667, from 100 to {_LARGEST_SIDE} pixels a side")

    @property
    def size(self) -> tuple[int, int]:
        found = _SIZE.fullmatch(self.value.strip())
        return (int(found[1]), int(found[2])) if found else (0, 0)


def tidy_steps(given: Any) -> list[Any]:
    """Steps as plain mappings, from those, from JSON, or from words such as `fill Email a@example.com`.

    Raises `ValueError`. No message quotes a value, which may be a password.
    """
    steps: list[Any] = []
    for item in [given] if isinstance(given, str | dict | Step) or not hasattr(given, "__iter__") else given:
        if isinstance(item, str) and item.lstrip("\ufeff \t\r\n").startswith(("[", "{")):
            decoded = msgspec.json.decode(item.lstrip("\ufeff"))
            steps += decoded if isinstance(decoded, list) else [decoded]
        else:
            steps.append(item)
    if len(steps) > MAX_STEPS:
        raise ValueError(f"a call runs at most {MAX_STEPS} steps")
    return [_tidy(step) for step in steps]


def _words(step: str) -> list[str]:
    words = _WORD.findall(step)
    if len(words) > 2 and (values := _FEW_VALUES.get(words[0].lower())) is not None:
        end = -1 if re.fullmatch(values, words[-1], re.I) else len(words)
        words[1:end] = [" ".join(words[1:end])]
    if len(words) > 3:
        raise ValueError('quote a target or value of several words, as in: fill "First name" Ada')
    return [word[1:-1].replace(f"\\{word[0]}", word[0]) if _QUOTED.fullmatch(word) else word for word in words]


def _tidy(step: Any) -> Any:
    if isinstance(step, str):
        step = dict(zip(Step.__struct_fields__, _words(step), strict=False))
    if not isinstance(step, dict):
        return step
    fields = {
        _KEYS.get(name := str(key).lower(), name): _as_text(value) for key, value in step.items() if value is not None
    }
    written = re.sub(r"[\s_-]", "", str(fields.get("do", ""))).lower()
    action = fields["do"] = _ACTIONS.get(written, written)
    if action not in get_args(Action):
        raise ValueError(f"`do` is one of {', '.join(get_args(Action))}")
    target = str(fields.pop("target", "")).strip()
    if written == "uncheck":
        fields["value"] = "false"
    is_amount = action in ("wait", "scroll") and re.fullmatch(r"-?[\d.]+m?s?|up|down|top|bottom", target)
    if not fields.get("value") and (action in (*_TAKE_NO_TARGET, "press") or is_amount):
        return fields | {"value": target}
    return fields | {"target": target}


def _as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, int | float) else value
