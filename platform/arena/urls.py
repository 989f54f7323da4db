from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

WITH_PAGES = ["pages", "accounts", "bots", "games", "ladders", "challenges", "tournaments"]
WITH_API = ["accounts", "jobs", "bots", "games", "ladders", "challenges", "tournaments"]

api = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    *(path("", include(f"arena.{app}.api")) for app in [*WITH_API, "operations"]),
]

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include((api, "api"))),
    *(path("", include(f"arena.{app}.urls")) for app in [*WITH_PAGES, "operations"]),
]
