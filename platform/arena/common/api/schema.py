"""The API's OpenAPI description."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

REFUSAL = {
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "The cause and the mend."}},
    "additionalProperties": {"description": "The messages about the field of this name."},
}


def describe_refusals(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """Every operation refuses in the same shape, so no view has to say so."""
    result["components"]["schemas"]["Refusal"] = REFUSAL
    body = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = {"description": "Refused.", "content": body}
    return result


@cache
def description() -> dict[str, Any]:
    """Kept, since working it out takes far longer than any other request."""
    schema: dict[str, Any] = SchemaGenerator().get_schema(public=True)
    return schema


@extend_schema(exclude=True)
class SchemaView(APIView):
    renderer_classes = [OpenApiJsonRenderer2, OpenApiJsonRenderer, OpenApiYamlRenderer]

    def get(self, request: Request) -> Response:
        return Response(description())
