"""Paging that never counts: it fetches one row more than it shows, to learn if a page follows."""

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
LARGEST_PAGE_SIZE = 200
LAST_PAGE = 1_000_000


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
    """The page of `rows` that `?page=` asks for."""
    number = _whole_number(request.GET.get("page", ""), default=1, most=LAST_PAGE)
    start = (number - 1) * size
    page: Page[T] = Page(rows[start : start + size + 1], number, size)
    if not page and page.has_previous:
        raise Http404("The list ends before this page.")
    return page


def _whole_number(text: str, default: int, most: int) -> int:
    try:
        return min(max(int(text), 1), most)
    except ValueError:
        return default


class Pagination(BasePagination):
    """The same for the API: `results`, and the addresses of the `next` and `previous` pages."""

    def paginate_queryset(
        self, queryset: QuerySet[Any] | Sequence[Any], request: Request, view: APIView | None = None
    ) -> list[Any]:
        asked = request.query_params.get("page_size", "")
        self.url = request.build_absolute_uri()
        self.page = paginate(request, queryset, _whole_number(asked, PAGE_SIZE, LARGEST_PAGE_SIZE))
        return self.page

    def get_paginated_response(self, data: Any) -> Response:
        return Response(
            {
                "next": self._link(+1) if self.page.has_next else None,
                "previous": self._link(-1) if self.page.has_previous else None,
                "results": data,
            }
        )

    def _link(self, step: int) -> str:
        return replace_query_param(self.url, "page", self.page.number + step)

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["next", "previous", "results"],
            "properties": {"next": link, "previous": link, "results": schema},
        }

    def get_schema_operation_parameters(self, view: APIView) -> list[dict[str, Any]]:
        described = {
            "page": "The page's number, from 1.",
            "page_size": f"Rows on a page: {PAGE_SIZE} unless given, {LARGEST_PAGE_SIZE} at most.",
        }
        return [
            {"name": name, "in": "query", "description": text, "schema": {"type": "integer"}}
            for name, text in described.items()
        ]
