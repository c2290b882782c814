"""The search index of rustdoc (new in Rust 1.91, tried with 1.95), as far as it tells which types have a member.

It is a table, stored by column. search.index/root.js describes each column: the hashes that name its files, how many
cells each file holds, and which rows are empty. In a file, a cell is its length and its bytes, or one character that
repeats one of the last 16 cells. A member's `entry` cell gives the rows of its module and its owner.
"""

import asyncio
import base64
import re
import struct
from bisect import bisect_right
from collections import deque
from itertools import accumulate

import msgspec
from msgspec import Struct, field

from .contract import Site, between

_KINDS = {12: "tymethod", 13: "method", 14: "structfield", 15: "variant", 19: "associatedconstant"}
_NUMBER = re.compile(rb"[@-O]{0,7}[`-o]")  # hexadecimal; the last digit is in lower case
_MOST_FILES = 4
_LONGEST_BITMAP = 100_000


class _Column(Struct):
    counts: str = field(name="N")
    empty_rows: bytes = field(name="E")
    hashes: bytes = field(name="H")

    def files(self) -> list[tuple[str, int]]:
        """Each file's name, and how many cells come before it."""
        counts = [_number(digits) for digits in _NUMBER.findall(self.counts.encode())]
        size = len(self.hashes) // max(len(counts), 1)
        names = [f"{self.hashes[at * size : (at + 1) * size].hex()}.js" for at in range(len(counts))]
        return list(zip(names, accumulate(counts, initial=0), strict=False))


class _Root(Struct):
    name: _Column
    entry: _Column


async def owners_of(site: Site, folder: str, suffix: str, name: str) -> dict[str, str]:
    """From each type or trait that declares it, such as `vec::Vec`, to its anchor. Raises one of `MALFORMED`."""
    root = msgspec.json.decode(between(await site.file(f"{folder}root{suffix}.js"), b"{", b"}"), type=_Root)

    async def cells(column: str, file: str) -> list[bytes]:
        return await asyncio.to_thread(cells_in, await site.file(f"{folder}{column}/{file}"))

    names = [cell.decode() for file, _ in root.name.files()[:_MOST_FILES] for cell in await cells("name", file)]
    empty, files = rows_in(root.entry.empty_rows), root.entry.files()
    rows = [row for row, found in enumerate(names) if found == name and not empty >> row & 1]
    read: dict[str, list[bytes]] = {}
    anchors = {}
    for position in (row - (empty & (1 << row) - 1).bit_count() for row in rows):
        file, before = files[bisect_right(files, position, key=lambda each: each[1]) - 1]
        read[file] = read.get(file) or await cells("entry", file)
        entry = msgspec.json.decode(read[file][position - before], type=list[int | str])
        _, kind, module, _, owner, trait = map(int, entry[:6])
        if kind in _KINDS and module and owner and not trait:
            anchors[f"{names[module - 1]}::{names[owner - 1]}"] = f"{_KINDS[kind]}.{name}"
    return anchors


def cells_in(script: bytes) -> list[bytes]:
    text = between(script, b'"', b'"')[1:-1]
    data = base64.b64decode(text) if script.startswith(b"rb_") else re.sub(rb"\\(.)", rb"\1", text)
    cells: list[bytes] = []
    recent: deque[bytes] = deque(maxlen=16)
    at = 0
    while at < len(data):
        if length := _NUMBER.match(data, at):
            at = length.end() + _number(length[0])
            recent.appendleft(data[length.end() : at])
            cells.append(recent[0])
        else:
            cells.append(recent[data[at] - ord("0")])
            at += 1
    return cells


def _number(digits: bytes) -> int:
    return int("".join(f"{digit & 15:x}" for digit in digits), 16)


def rows_in(bitmap: bytes) -> int:
    """A Roaring bitmap in its portable form, as the bits of a number."""
    cookie, count, long_count = struct.unpack_from("<HHI", bitmap)
    has_runs = cookie == 12347
    count = count + 1 if has_runs else long_count
    at = 4 + (count + 7) // 8 if has_runs else 8
    if len(bitmap) > _LONGEST_BITMAP or count > 16:
        raise ValueError("The index has too many rows.")
    in_runs = int.from_bytes(bitmap[4:at], "little") if has_runs else 0
    heads = struct.iter_unpack("<HH", bitmap[at : at + 4 * count])
    at += (4 if has_runs and count < 4 else 8) * count
    rows = 0
    for number, (key, last) in enumerate(heads):
        if in_runs >> number & 1:
            start, at = at + 2, at + 2 + 4 * struct.unpack_from("<H", bitmap, at)[0]
            bits = sum((2 << more) - 1 << first for first, more in struct.iter_unpack("<HH", bitmap[start:at]))
        elif last < 4096:
            start, at = at, at + 2 * (last + 1)
            bits = sum(1 << row for (row,) in struct.iter_unpack("<H", bitmap[start:at]))
        else:
            start, at = at, at + 8192
            bits = int.from_bytes(bitmap[start:at], "little")
        rows |= bits << (key % 16 << 16)
    return rows
