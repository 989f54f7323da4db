"""Arranges the API's OpenAPI description for a page that people can read."""

import json
import re
from functools import cache
from typing import Any, NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from arena.common.api.schema import get_schema

Schema = dict[str, Any]
_LIMITS = {"minimum": "at least {}", "maximum": "at most {}", "maxLength": "up to {} characters"}
# Django gives every integer column this maximum or a larger one, which tells a reader nothing.
_COLUMN_MAXIMUM = 2**31 - 1


class Field(NamedTuple):
    name: str
    type: SafeString
    notes: str
    description: SafeString


class Operation(NamedTuple):
    id: str
    method: str
    path: str
    summary: SafeString
    details: SafeString
    needs_token: bool
    parameters: list[Field]
    body_formats: str
    body_fields: list[Field]
    # The status, the type of the body and a description.
    responses: list[tuple[str, SafeString, SafeString]]


class ObjectType(NamedTuple):
    name: str
    description: SafeString
    fields: list[Field]


class ApiReference(NamedTuple):
    operations_by_tag: dict[str, list[Operation]]
    objects: list[ObjectType]


@cache
def get_api_reference() -> ApiReference:
    return _ReferenceBuilder(get_schema()).build()


class _ReferenceBuilder:
    def __init__(self, document: Schema) -> None:
        self._paths: dict[str, dict[str, Schema]] = document["paths"]
        self._schemas: dict[str, Schema] = document["components"]["schemas"]
        self._markdown = MarkdownIt("commonmark", {"html": False})
        # Only the objects that something links to are listed.
        self._linked: list[str] = []

    def build(self) -> ApiReference:
        operations: dict[str, list[Operation]] = {}
        for path, methods in self._paths.items():
            for method, operation in methods.items():
                described = self._describe_operation(method, path, operation)
                operations.setdefault(operation["tags"][0], []).append(described)
        # Describing an object can add to the list that is being read.
        objects = [self._describe_object(name) for name in self._linked]
        return ApiReference(operations, sorted(objects, key=lambda each: each.name))

    def _describe_operation(self, method: str, path: str, operation: Schema) -> Operation:
        summary, _, details = operation.get("description", "").partition("\n\n")
        bodies = operation.get("requestBody", {}).get("content", {})
        body = self._resolve(next(iter(bodies.values()))["schema"]) if bodies else {}
        return Operation(
            operation["operationId"],
            method.upper(),
            path,
            self._render(summary),
            self._render(details),
            needs_token={} not in operation.get("security", [{}]),
            parameters=[
                self._describe_field(each["name"], each["schema"] | each, each.get("required"))
                for each in operation.get("parameters", [])
                if each["in"] != "path"
            ],
            body_formats=", ".join(bodies),
            body_fields=self._describe_fields(body, marks_required=True),
            responses=[
                (status, self._describe_content(response), self._render(response["description"]))
                for status, response in sorted(operation["responses"].items())
                if status != "4XX"
            ],
        )

    def _describe_object(self, name: str) -> ObjectType:
        schema = self._schemas[name]
        fields = self._describe_fields(schema, marks_required=name.endswith("Request"))
        return ObjectType(name, self._render(schema.get("description", "")), fields)

    def _describe_fields(self, schema: Schema, marks_required: bool) -> list[Field]:
        required = schema.get("required", []) if marks_required else []
        return [
            self._describe_field(name, field, name in required)
            for name, field in schema.get("properties", {}).items()
        ]

    def _describe_field(self, name: str, schema: Schema, is_required: bool | None) -> Field:
        notes = ["required"] if is_required else []
        notes += [
            phrase.format(schema[key])
            for key, phrase in _LIMITS.items()
            if abs(schema.get(key, _COLUMN_MAXIMUM)) < _COLUMN_MAXIMUM
        ]
        if schema.get("default", "") != "":
            notes.append(f"default {json.dumps(schema['default'])}")
        # The generator appends a list of the choices, which the type already shows.
        description = re.sub(r"(?m)^\* `.*$", "", schema.get("description", ""))
        return Field(name, self._describe_type(schema), ", ".join(notes), self._render(description))

    def _describe_content(self, response: Schema) -> SafeString:
        types = [
            self._describe_type(content["schema"]) if "json" in media_type else media_type
            for media_type, content in response.get("content", {}).items()
        ]
        return format_html_join(" or ", "{}", zip(types or ["no content"]))

    def _describe_type(self, schema: Schema) -> SafeString:
        if schema.get("nullable") and "enum" not in schema:
            return format_html("{} or null", self._describe_type(schema | {"nullable": False}))
        if choices := schema.get("allOf") or schema.get("oneOf") or schema.get("anyOf"):
            return format_html_join(" or ", "{}", zip(map(self._describe_type, choices)))
        if "$ref" in schema:
            return self._describe_reference(schema["$ref"].rpartition("/")[2])
        if "enum" in schema:
            return format_html_join(", ", "<code>{}</code>", zip(map(json.dumps, schema["enum"])))
        if "items" in schema:
            return format_html("list of {}", self._describe_type(schema["items"]))
        if "properties" in schema:
            names = format_html_join(", ", "<code>{}</code>", zip(schema["properties"]))
            return format_html("object with {}", names)
        if isinstance(values := schema.get("additionalProperties"), dict) and values:
            return format_html("object whose values are {}", self._describe_type(values))
        formats = {"binary": "file", "date-time": "date and time", "uri": "URL"}
        return format_html("{}", formats.get(schema.get("format", ""), schema.get("type", "JSON")))

    def _describe_reference(self, name: str) -> SafeString:
        schema = self._schemas[name]
        if "properties" not in schema:
            return self._describe_type(schema)
        if name.startswith("Paginated"):
            item = schema["properties"]["results"]["items"]
            return format_html("a page of {}", self._describe_type(item))
        if name not in self._linked:
            self._linked.append(name)
        return format_html('<a href="#object-{0}">{0}</a>', name)

    def _resolve(self, schema: Schema) -> Schema:
        return self._schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def _render(self, markdown: str) -> SafeString:
        return SafeString(self._markdown.renderInline(markdown.strip()))
