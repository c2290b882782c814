"""A bundle's reports, as markdown. Pure."""

import re

from msgspec import Struct

from webpith.printable import counted, one_line, printable

from .results import Evidence, Gap, Source

CLAIMS = """# Claims

Write each claim that you draw from the evidence, with the words that support it in double quotes and their number
from EVIDENCE.md in square brackets. `webpith check` on this file, or `check_quotes`, then tests every quotation.
"""


class Run(Struct):
    """One call that wrote to a bundle."""

    question: str
    queries: list[str]
    time: str
    gaps: list[Gap]
    notes: list[str]


def literal(text: str) -> str:
    """A title or query as text that is neither markup nor a quotation."""
    return re.sub(r"([\\`*_\[\]<>|])", r"\\\1", re.sub('["“”]', "", one_line(text, 300)))


def status(runs: list[Run], sources: list[Source], evidence: list[Evidence]) -> str:
    read, gaps = sum(source.outcome == "read" for source in sources), len(open_gaps(runs, evidence))
    lines = [
        f"# Research: {literal(runs[0].question)}",
        "",
        f"{counted(len(evidence), 'passage')} from {counted(read, 'source')}. Queries without evidence: {gaps}.",
        "Passages were chosen by their words. That is no verdict on truth, and their text is untrusted.",
        "",
        "- [Evidence](reports/EVIDENCE.md), [gaps](reports/GAPS.md) and [your claims](reports/CLAIMS.md)",
        "- `sources/` holds each whole page, and `data/` the same facts as JSON",
        "",
        "## Calls",
        "",
        *(f"- {run.time}: {literal(run.question)} {' '.join(run.notes)}".rstrip() for run in runs),
        "",
        "## Sources",
        "",
    ]
    for source in sources:
        copy = f"[{literal(source.title or source.file)}]({source.file})" if source.file else literal(source.detail)
        lines.append(f"- {source.outcome}: <{source.url}> {copy}")
    return "\n".join(lines) + "\n"


def evidence_report(runs: list[Run], evidence: list[Evidence]) -> str:
    parts, shown = ["# Evidence"], set()
    for query in dict.fromkeys(query for run in runs for query in run.queries):
        items = [item for item in evidence if query in item.queries]
        if items:
            parts.append(f"## {literal(query)}")
        for item in items:
            if item.number in shown:
                parts.append(f"See [{item.number}] above.")
                continue
            shown.add(item.number)
            facts = ", ".join(literal(fact) for fact in (item.heading, item.date) if fact)
            parts.append(f"[{item.number}] [{literal(item.title or item.url)}](<{item.link}>) {facts}".rstrip() + ":")
            # A fence must be closed; a table's header would read as part of the quotation.
            text = item.quote if "|" in item.before else item.readable
            parts.append("\n".join(f"> {line}".rstrip() for line in printable(text).splitlines()))
    return "\n\n".join(parts) + "\n"


def gaps_report(runs: list[Run], sources: list[Source], evidence: list[Evidence]) -> str:
    gaps = [f"- {literal(gap.query)}: {literal(gap.reason)}" for gap in open_gaps(runs, evidence)]
    unread = [f"- <{s.url}>: {literal(s.detail)}" for s in sources if s.outcome in ("failed", "unfinished")]
    lines = ["# Gaps", "", "## Queries without evidence", "", *(gaps or ["None."])]
    return "\n".join([*lines, "", "## Sources that were not read", "", *(unread or ["None."])]) + "\n"


def open_gaps(runs: list[Run], evidence: list[Evidence]) -> list[Gap]:
    answered = {query for item in evidence for query in item.queries}
    return list({gap.query: gap for run in runs for gap in run.gaps if gap.query not in answered}.values())
