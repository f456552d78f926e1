"""The OpenAPI document. Its bodies come from the published schemas and from the structs that read them."""

import json
from functools import cache
from typing import Any

import msgspec
from fastapi import FastAPI

from canary.documents.schema import load_schema
from canary.results.stored import AnyResult
from canary.server import bodies
from canary.server.store.baselines import BaselineVersion
from canary.server.store.runs import Run

_COMPONENTS = "#/components/schemas/"
_BODIES = (
    bodies.CheckBody,
    bodies.TraceBody,
    bodies.UploadBody,
    bodies.VersionBody,
    bodies.AcceptBody,
    bodies.StepsBody,
    bodies.Refusal,
)


def shapes(takes: str | None = None, *, gives: str) -> dict[str, Any]:
    """A route's body and answer, by the names of their schemas."""
    body = {"requestBody": {"required": True, **_json(takes)}} if takes else {}
    return {**body, "responses": {"200": _json(gives)}}


def describe(app: FastAPI) -> None:
    outline = app.openapi

    @cache
    def document() -> dict[str, Any]:
        whole = outline()
        whole["components"] = {
            "schemas": _schemas(),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        }
        whole["security"] = [{"token": []}]
        for operation in (operation for path in whole["paths"].values() for operation in path.values()):
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "Refused, with the reasons.", **_json("Refusal")}
        return whole

    app.openapi = document  # type: ignore[method-assign]


def _json(schema: str) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": _named(schema)}}}


def _named(schema: str) -> dict[str, Any]:
    return {"$ref": _COMPONENTS + schema}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _answers(run: dict[str, Any]) -> dict[str, Any]:
    """What the routes add to the structs that they answer with."""
    number, text = {"type": "integer"}, {"type": "string"}
    kind = text | {"description": "`suite`, `trace` or `baseline:NAME`"}
    violations = {"type": "array", "items": _named("Violation")}
    extended = {
        "RunWithPayload": ("Run", _object(payload={})),
        "RunAnswer": ("RunResult", _object(id=number)),
        "CheckAnswer": ("CheckResult", _object(id=number)),
        "TraceAnswer": ("TraceReport", _object(id=number, steps=number, violations=violations)),
        "VersionWithBaseline": ("BaselineVersion", _object(baseline=_named("Baseline"))),
    }
    return {
        "Health": _object(status=text, version=text),
        "Run": _object(**run["properties"] | {"kind": kind, "passed": {"type": "boolean"}}),
        "Runs": {"type": "array", "items": _named("Run")},
        "Versions": {"type": "array", "items": _named("BaselineVersion")},
        "Recorded": _object(name=text, cases=number, version=number),
        **{name: {"allOf": [_named(base), more]} for name, (base, more) in extended.items()},
    }


def _schemas() -> dict[str, Any]:
    types = (AnyResult, Run, BaselineVersion, *_BODIES)
    (result, *_), schemas = msgspec.json.schema_components(types, ref_template=_COMPONENTS + "{name}")
    schemas |= {"Result": result, **_answers(schemas["Run"])}
    for name in ("Suite", "Policy", "Baseline"):
        text = json.dumps(load_schema(name.lower())).replace('"$ref": "#/$defs/', f'"$ref": "{_COMPONENTS}{name}.')
        schema = {key: value for key, value in json.loads(text).items() if key not in ("$schema", "$id")}
        schemas |= {f"{name}.{part}": definition for part, definition in schema.pop("$defs", {}).items()}
        schemas[name] = schema
    schemas["Suite.provider"] = _as_union(schemas["Suite.provider"])
    return schemas


def _as_union(provider: dict[str, Any]) -> dict[str, Any]:
    """Editors like an `if` for each kind of provider, but tools that generate clients or requests need a union."""
    shared = {key: provider[key] for key in ("type", "required", "additionalProperties")}
    kinds = [kind["if"]["properties"] | kind["then"]["properties"] for kind in provider["allOf"]]
    return {"anyOf": [shared | {"properties": provider["properties"] | kind} for kind in kinds]}
