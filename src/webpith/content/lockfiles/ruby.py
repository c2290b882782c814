"""Bundler's Gemfile.lock."""

import re

from .dependency import Dependency, Origin, Parser

_SECTIONS: dict[str, Origin] = {"GEM": "registry", "GIT": "git", "PATH": "path"}


def gemfile_lock(text: str) -> list[Dependency]:
    found, section, remote = [], "", ""
    for number, line in enumerate(map(str.rstrip, text.split("\n")), 1):
        if line and not line.startswith(" "):
            if not re.fullmatch(r"[A-Z][A-Z ]*", line):
                raise ValueError(f"line {number} is not the name of a section")
            section, remote = line, ""
        elif line.startswith("  remote: "):
            if not remote or "//rubygems.org" in remote:  # a gem may come from any of several, so a private one counts
                remote = line.split()[-1]
        elif section in _SECTIONS and (gem := re.fullmatch(r" {4}([\w.-]+) \(([\w.]+)(?:-[^)]+)?\)", line)):
            found.append(Dependency(gem[1], gem[2], origin=_SECTIONS[section], registry=remote))
    return found


LOCKFILES: dict[str, Parser] = {"Gemfile.lock": gemfile_lock, "gems.locked": gemfile_lock}
