"""Pagination without a COUNT query. It fetches one extra row to learn if there is a next page."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

T = TypeVar("T")

PAGE_SIZE = 50
MAX_PAGE_SIZE = 200
MAX_PAGE_NUMBER = 1_000_000


class Page(list[T]):
    def __init__(self, rows: Iterable[T], number: int, size: int) -> None:
        super().__init__(rows)
        self.number = number
        self.start_index = (number - 1) * size + 1
        self.has_previous = number > 1
        self.has_next = len(self) > size
        del self[size:]


def paginate(
    request: HttpRequest, rows: QuerySet[Any, T] | Sequence[T], size: int = PAGE_SIZE
) -> Page[T]:
    """Return the page of `rows` that `?page=` asks for."""
    number = _parse_positive_int(request.GET.get("page", ""), default=1, maximum=MAX_PAGE_NUMBER)
    start = (number - 1) * size
    page: Page[T] = Page(rows[start : start + size + 1], number, size)
    if not page and page.has_previous:
        raise Http404("The list does not have that many pages.")
    return page


def _parse_positive_int(text: str, default: int, maximum: int) -> int:
    try:
        return min(max(int(text), 1), maximum)
    except ValueError:
        return default


class Pagination(BasePagination):
    """Paginates the API: `results`, and the URLs of the `next` and `previous` pages."""

    def paginate_queryset(
        self, queryset: QuerySet[Any] | Sequence[Any], request: Request, view: APIView | None = None
    ) -> list[Any]:
        size = request.query_params.get("page_size", "")
        self.url = request.build_absolute_uri()
        self.page = paginate(request, queryset, _parse_positive_int(size, PAGE_SIZE, MAX_PAGE_SIZE))
        return self.page

    def get_paginated_response(self, data: Any) -> Response:
        return Response(
            {
                "next": self._get_link(+1) if self.page.has_next else None,
                "previous": self._get_link(-1) if self.page.has_previous else None,
                "results": data,
            }
        )

    def _get_link(self, step: int) -> str:
        return replace_query_param(self.url, "page", self.page.number + step)

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["next", "previous", "results"],
            "properties": {"next": link, "previous": link, "results": schema},
        }

    def get_schema_operation_parameters(self, view: APIView) -> list[dict[str, Any]]:
        descriptions = {
            "page": "The page number, starting at 1.",
            "page_size": f"Rows per page: {PAGE_SIZE} by default, and at most {MAX_PAGE_SIZE}.",
        }
        return [
            {"name": name, "in": "query", "description": text, "schema": {"type": "integer"}}
            for name, text in descriptions.items()
        ]
