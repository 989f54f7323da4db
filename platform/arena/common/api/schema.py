"""The API's OpenAPI description."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

ERROR_SCHEMA = {
    "type": "object",
    "properties": {
        "detail": {"type": "string", "description": "What went wrong, and how to fix it."}
    },
    "additionalProperties": {"description": "The errors in the field with this name."},
}


def add_error_responses(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """Add the same 4XX response to every operation, so that no view has to declare it."""
    # Generated clients use this name, so it cannot change.
    result["components"]["schemas"]["Refusal"] = ERROR_SCHEMA
    body = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = {"description": "Rejected.", "content": body}
    return result


@cache
def get_schema() -> dict[str, Any]:
    """Return the schema. It is cached, because generating it is far slower than any request."""
    schema: dict[str, Any] = SchemaGenerator().get_schema(public=True)
    return schema


@extend_schema(exclude=True)
class SchemaView(APIView):
    renderer_classes = [OpenApiJsonRenderer2, OpenApiJsonRenderer, OpenApiYamlRenderer]

    def get(self, request: Request) -> Response:
        return Response(get_schema())
