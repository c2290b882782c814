"""SonarCloud: a project's measures, issues, security hotspots and analyses."""

from collections.abc import Mapping
from urllib.parse import quote

from msgspec import Struct

from webpith.document import Document
from webpith.printable import one_line
from webpith.system.net.urls import Url

from .api import Api, changed, query_of
from .shapes.writer import DocumentWriter, day, joined

PATH = r"/(?:project/(?P<page>overview|issues|security_hotspots|activity)|summary/\w+|dashboard|component_measures)"
PROBE = "https://sonarcloud.io/project/overview?id=SonarSource_sonar-go"

_API = "https://sonarcloud.io/api"
_PAGE_SIZE = 100
_MOST_PAGES = 5
_METRICS = (
    "alert_status,bugs,vulnerabilities,security_hotspots,code_smells,coverage,duplicated_lines_density,ncloc,"
    "reliability_rating,security_rating,sqale_rating,new_violations,new_coverage"
)
_FILTERS = {
    *("branch", "pullRequest", "sinceLeakPeriod", "issues", "files", "languages", "rules", "tags", "types"),
    *("severities", "impactSeverities", "impactSoftwareQualities", "resolved", "status", "statuses", "issueStatuses"),
}
_LISTS = {
    "issues": ("issues/search", "componentKeys", "issues"),
    "security_hotspots": ("hotspots/search", "projectKey", "hotspots"),
    "activity": ("project_analyses/search", "project", "analyses"),
}


class Measure(Struct):
    metric: str
    value: str = ""
    periods: list[dict[str, object]] = []


class Component(Struct):
    measures: list[Measure]
    name: str = ""


class Measures(Struct):
    component: Component


class Event(Struct):
    name: str = ""


class Row(Struct):
    """An issue, a hotspot or an analysis."""

    message: str = ""
    component: str = ""
    line: int = 0
    severity: str = ""
    type: str = ""
    rule: str = ""
    status: str = ""
    vulnerabilityProbability: str = ""
    securityCategory: str = ""
    date: str = ""
    projectVersion: str = ""
    events: list[Event] = []

    def describe(self, project: str) -> str:
        place = (
            self.component and f"`{self.component.removeprefix(f'{project}:')}{f':{self.line}' if self.line else ''}`"
        )
        kind = joined(self.severity, self.type, self.vulnerabilityProbability, self.securityCategory)
        history = joined(day(self.date), self.projectVersion, *(event.name for event in self.events))
        return joined(kind, place, self.message, self.rule, self.status != "OPEN" and self.status, history)


class Rows(Struct):
    issues: list[Row] | None = None
    hotspots: list[Row] | None = None
    analyses: list[Row] | None = None
    paging: dict[str, int] = {}


async def read(api: Api, url: Url, page: str) -> Document | None:
    query = query_of(url)
    if not (project := query.get("id") or query.get("project")):
        return None
    filters = {name: value for name, value in query.items() if name in _FILTERS}
    if page in _LISTS:
        if ignored := sorted(query.keys() - _FILTERS - {"id", "project", "open"}):
            api.notes.append(f"The list is not filtered by {one_line(', '.join(ignored))}.")
        return await _read_list(api, url, project, page, filters)
    params = {"component": project, "metricKeys": _METRICS, **filters}
    component = (await api.json(f"{_API}/measures/component", Measures, params)).component
    facts = {each.metric.replace("alert_status", "quality gate"): _value(each) for each in component.measures}
    places = {name.replace("_", " "): f"https://sonarcloud.io/project/{name}?id={quote(project)}" for name in _LISTS}
    writer = DocumentWriter(f"{component.name or project} on SonarCloud", facts)
    writer.bullets((f"{name}: {address}" for name, address in places.items()), "More")
    return writer.document(url.href)


async def _read_list(api: Api, url: Url, project: str, page: str, filters: Mapping[str, object]) -> Document:
    path, project_key, field = _LISTS[page]
    params = {project_key: project, "ps": _PAGE_SIZE, **filters}
    if page == "issues" and not filters.keys() & {"resolved", "statuses", "issueStatuses", "issues"}:
        params["resolved"] = "false"

    async def ask(number: int) -> tuple[list[Row], int]:
        reply = await api.json(f"{_API}/{path}", Rows, {**params, "p": number})
        if (rows := getattr(reply, field)) is None:
            raise changed(f"it has no {field}")
        return rows, reply.paging.get("total", len(rows))

    rows, total = await ask(1)
    last = min(-(-total // len(rows)), _MOST_PAGES) if rows else 1
    for task in [api.optional(f"Some {field}", ask(number)) for number in range(2, last + 1)]:
        rows += more[0] if (more := await task) else []
    if len(rows) < total:
        api.notes.append(
            f"These are {len(rows)} of {total} {field}; add a filter such as &severities=BLOCKER or &branch=."
        )
    writer = DocumentWriter(f"{project} on SonarCloud: {total} {field}")
    writer.bullets(row.describe(project) for row in rows)
    return writer.document(url.href)


def _value(measure: Measure) -> str:
    value = measure.value or str(measure.periods[0].get("value", "") if measure.periods else "")
    if measure.metric.endswith("_rating") and value[:1] in tuple("12345"):
        return "ABCDE"[int(value[0]) - 1]
    return f"{value}%" if value and measure.metric.endswith(("coverage", "density")) else value
