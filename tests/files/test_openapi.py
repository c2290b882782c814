"""API specs, and the pages that draw them."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import Answer

from webpith.content.data.reader import open_data
from webpith.content.data.spec_json import compact_spec
from webpith.content.files import convert
from webpith.content.passages import Budget, Question

OPENAPI = """\
openapi: 3.1.0
info: {title: Parcel API, version: 2.10}
servers: [{url: "https://parcel.example/api"}]
security: [{token: []}]
paths:
  /shipments:
    post:
      tags: [shipments]
      summary: Create a shipment
      operationId: createShipment
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/NewShipment"}}
      responses:
        201:
          description: Booked
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Address"}}}
        422: {$ref: "errors.yaml#/Invalid"}
  /shipments/{id}/notes:
    parameters: [{$ref: "#/components/parameters/id"}]
    post: {tags: [notes], summary: Create a shipment note, deprecated: true}
    get: {tags: [notes], summary: List notes}
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer, minimum: 1}, description: Of the shipment}
  schemas:
    Address:
      properties:
        country: {type: string, enum: [no, se], default: no}
        forward_to: {$ref: "#/components/schemas/Address"}
    NewShipment:
      allOf:
        - properties: {to: {$ref: "#/components/schemas/Address"}}
          required: [to]
        - properties:
            rate: {anyOf: [{type: number, maximum: 1.10}, {type: "null"}], description: Per kilogram}
"""
CREATE = """\
## POST /shipments
Create a shipment (operationId createShipment)

Base URL: https://parcel.example/api
Security: token

Body (NewShipment, application/json, required)
- to (Address, required)
  - country (string, default "no", one of "no" | "se")
  - forward_to (Address)
- rate (number or null, maximum 1.10): Per kilogram

Responses:
- 201 (array of Address): Booked
- 422: see errors.yaml#/Invalid"""
SWAGGER = {
    "basePath": "/v1",
    "paths": {
        "/labels": {
            "post": {
                "parameters": [
                    {"name": "page", "in": "query", "type": "integer", "default": 1},
                    {"name": "body", "in": "body", "schema": {"$ref": "#/definitions/Label"}},
                ],
                "responses": {"201": {"$ref": "#/responses/Label"}},
            }
        }
    },
    "definitions": {"Label": {"required": ["color"], "properties": {"color": {"type": "string"}}}},
    "responses": {"Label": {"description": "Made", "schema": {"$ref": "#/definitions/Label"}}},
    "swagger": "2.0",
}


@pytest.fixture
def spec(site):
    return site.add("/spec", Answer(OPENAPI, type="application/vnd.oai.openapi"))


def opened(spec):
    return open_data(convert(json.dumps(spec).encode(), "application/json", None, "https://example.com/"))


async def test_whole_and_outline(web, spec):
    assert (await web.fetch(spec))[0].content == OPENAPI
    outline = (await web.fetch(spec, format="outline"))[0].content
    assert outline.startswith("# Parcel API 2.10\n") and "\n- POST /shipments: Create a shipment\n" in outline
    short = (await web.fetch(spec, format="outline", max_chars=170))[0].content
    assert short.endswith("## notes (2 operations)\n- POST, GET /shipments/{id}/notes")


@pytest.mark.parametrize(
    "name",
    ["post /shipments", "/shipments", "createShipment", "- POST /shipments: Create a shipment", "#/x/createShipment"],
)
async def test_an_operation_comes_whole(web, spec, name):
    assert (await web.fetch(spec, section=name))[0].content == CREATE


async def test_other_sections(web, spec):
    async def section(name):
        return (await web.fetch(spec, section=name))[0].content

    assert "- id (integer, in path, required, minimum 1): Of the shipment" in await section(
        "GET /api/shipments/7/notes"
    )
    assert (await section("notes")).endswith("(deprecated)\n- GET /shipments/{id}/notes: List notes")
    assert (await section("address")).startswith("## Address\n")
    assert (
        await section("#/components/schemas/Address/properties/country")
        == "{type: string, enum: [no, se], default: no}"
    )


async def test_a_query_gives_one_operation_and_names_others(web, spec):
    (page,) = await web.fetch(spec, query="create a shipment POST request body fields")
    assert page.content.startswith(CREATE) and "- POST /shipments/{id}/notes" in page.content
    assert (await web.query("create shipment rate per kilogram")).results[
        0
    ].heading == "POST /shipments: Create a shipment"


def test_swagger_2():
    assert opened(SWAGGER).part("POST /labels", 0, Budget()).content.splitlines()[4:] == [
        "Parameters:",
        "- page (integer, in query, default 1)",
        "",
        "Body (Label)",
        "- color (string, required)",
        "",
        "Responses:",
        "- 201 (Label): Made",
    ]


def test_a_large_operation_keeps_every_field_and_says_that_it_is_shortened():
    fields = {f"field{n}": {"description": "It counts the tides of a day. " + "More words. " * 30} for n in range(25)}
    view = opened(SWAGGER | {"definitions": {"Label": {"properties": fields}}}).part("/labels", 0, Budget())
    assert len(view.content) < 3000 and all(f"- {name} (" in view.content for name in fields)
    assert "/paths/~1labels/post" in view.notes[0]


def test_aliases_that_multiply_are_not_expanded():
    levels = "".join(f"x{n + 1}: &x{n + 1} [{', '.join([f'*x{n}'] * 9)}]\n" for n in range(12))
    document = convert(f"openapi: 3.0.0\npaths: {{}}\nx0: &x0 a\n{levels}".encode(), "text/yaml", None, "")
    assert not document.spec_json and len(open_data(document).outline("", Budget()).content) <= 8000


_KEYS = """$ref allOf oneOf items properties additionalProperties type enum required schema content parameters responses
requestBody description name in security servers tags headers"""
_junk = st.recursive(
    st.sampled_from([None, True, 3, "body", "#/definitions/A", "#/paths/~1a/get", "#/definitions/A/oneOf/0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=5),
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(_junk, _junk, st.integers(1, 300))
def test_any_spec_is_read_within_its_budget(operation, schema, size):
    spec = opened({"swagger": "2.0", "paths": {"/a": {"get": operation}}, "definitions": {"A": schema}})
    budget = Budget(size)
    views = [spec.outline("", budget), spec.part("/a", 0, budget), spec.part("A", 0, budget)]
    assert all(len(view.content) <= size for view in [*views, spec.answer(Question("get a"), "", budget)] if view)


@pytest.mark.parametrize(
    ("page", "files"),
    [
        ("<div id=swagger-ui></div><script>SwaggerUIBundle({url: '/spec', oauth2RedirectUrl: '/x'})</script>", {}),
        ('<a href="/">Return</a><div id="swagger-ui" data-source="/spec"></div><script src="s.js"></script>', {}),
        ('<redoc spec-url="../spec"></redoc><script src="redoc.js"></script>', {}),
        (
            '<div id="swagger-ui"></div><script src="./swagger-initializer.js"></script>',
            {
                "swagger-initializer.js": 'B({url: "https://petstore.swagger.io/v2/swagger.json", "configUrl": "c"})',
                "c": '{"configUrl": "/docs/c", "urls": [{"url": "\\/spec"}]}',
            },
        ),
        (
            '<div id="swagger-ui"></div><script src="./swagger-ui-init.js"></script>',
            {"swagger-ui-init.js": f'var options = {{"swaggerDoc": {json.dumps(yaml.safe_load(OPENAPI))}, "a": 1}};'},
        ),
    ],
)
async def test_a_page_leads_to_its_spec(web, site, spec, page, files):
    for name, text in files.items():
        site.add(f"/docs/{name}", Answer(text, type="text/javascript"))
    (found,) = await web.fetch(site.add("/docs/", Answer(f"<!doctype html>{page}")) + "#/shipments/createShipment")
    assert found.via == "spec" and found.content.startswith("## POST /shipments\n")


async def test_a_guide_to_those_pages_stays_itself(web, site, spec):
    guide = "<p>Put this in your page to show the reference of your API.</p>" * 20 + '<redoc spec-url="/spec"></redoc>'
    assert (await web.fetch(site.add("/guide", Answer(guide))))[0].via == "http"


def test_what_other_files_describe_is_named():
    parameters = [{"$ref": "parameters.yaml#/page"}, {"$ref": "parameters.yaml#/size"}]
    paths = {"/a": {"$ref": "a.yaml"}, "/b": {"get": {"$ref": "b.yaml"}, "put": {"parameters": parameters}}}
    spec = opened({"openapi": "3.0.0", "paths": paths})
    assert spec.outline("", Budget()).content.endswith("- PATH /a: see a.yaml\n- GET /b: see b.yaml\n- PUT /b")
    assert spec.part("PATH /a", 0, Budget()).content.endswith("see a.yaml")
    assert all(each["$ref"] in spec.part("PUT /b", 0, Budget()).content for each in parameters)


def test_a_tag_that_is_also_a_key_of_the_spec():
    spec = opened({"openapi": "3.0.0", "security": [], "paths": {"/keys": {"get": {"tags": ["security"]}}}})
    assert spec.part("security", 0, Budget()).content.endswith("- GET /keys")
    assert spec.part("/security", 0, Budget()).content == "[]"


_scalars = st.none() | st.booleans() | st.integers(-9, 9) | st.sampled_from(["", "1", "true", "null", "a 1", "é\n"])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.recursive(_scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text("a1 <"), inner), max_leaves=9))
def test_a_spec_in_yaml_has_the_values_that_pyyaml_wrote(value):
    spec = {"openapi": "3.0.0", "paths": {}, "x-one": value, "x-alias": value}
    assert json.loads(compact_spec(yaml.safe_dump(spec, allow_unicode=True), is_yaml=True)) == spec
