from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path

import arena.bots.urls
from arena.common.api.schema import SchemaView
from arena.pages.bot_page import bot_detail
from arena.pages.version_page import update_notes, version_detail

# `assignments` must come before `tournaments`, which takes any word for a section's name.
APPS_WITH_PAGES = [
    "pages",
    "accounts",
    "assignments",
    "games",
    "ladders",
    "challenges",
    "tournaments",
]
APPS_WITH_API = [
    "accounts",
    "assignments",
    "jobs",
    "bots",
    "games",
    "ladders",
    "challenges",
    "tournaments",
    "tables",
    "reviews",
    "operations",
]

api: list[URLPattern | URLResolver] = [
    path("schema/", SchemaView.as_view(), name="schema"),
    *(path("", include(f"arena.{app}.api")) for app in APPS_WITH_API),
]

# These pages show parts of several apps, so their views are in `pages`, which is above them all.
bot_pages: list[URLPattern | URLResolver] = [
    *arena.bots.urls.urlpatterns,
    path("bots/<str:name>/", bot_detail, name="detail"),
    path("bots/<str:name>/versions/<int:number>/", version_detail, name="version"),
    path("bots/<str:name>/versions/<int:number>/notes/", update_notes, name="notes"),
]

urlpatterns = [
    # The admin's own sign-in form would bypass the rate limit on wrong passwords.
    path("admin/login/", secure_admin_login(admin.site.login)),
    path("account/", include("arena.accounts.auth_views")),
    path("admin/", admin.site.urls),
    path("api/v1/", include((api, "api"))),
    path("", include((bot_pages, "bots"))),
    *(path("", include(f"arena.{app}.urls")) for app in [*APPS_WITH_PAGES, "tables", "operations"]),
]

handler400 = "arena.common.error_views.bad_request"
handler403 = "arena.common.error_views.forbidden"
handler404 = "arena.common.error_views.not_found"
handler500 = "arena.common.error_views.server_error"
