"""Django's apps, pages and API."""

from importlib.resources import files

import django_stubs_ext

# Makes generics such as ModelAdmin[Bot], which the type checker needs, work at run time.
django_stubs_ext.monkeypatch()

INSTALLED_APPS = [
    # It comes first, so that its templates can extend those of the same name in other apps.
    "arena.pages",
    "arena.common",
    "arena.accounts",
    "arena.jobs",
    "arena.bots",
    "arena.games",
    "arena.ladders",
    "arena.challenges",
    "arena.tournaments",
    "arena.tables",
    "arena.assignments",
    "arena.reviews",
    "arena.operations",
    "arena.scheduler",
    "allauth",
    "allauth.account",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "arena.common.repeated_forms.RepeatedFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "arena.common.unsent_forms.ExpiredSessionMiddleware",
    "arena.common.middleware.UserErrorMiddleware",
    "arena.bots.middleware.UploadLimitMiddleware",
]

ROOT_URLCONF = "arena.urls"
WSGI_APPLICATION = "arena.wsgi.application"
CSRF_FAILURE_VIEW = "arena.common.error_views.csrf_failure"
LANGUAGE_CODE = "en-gb"
# The site has one language, and looking it up for each number and link slows every page.
USE_I18N = False
TIME_ZONE = "UTC"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "arena.accounts.context_processors.account_settings",
            ],
            "builtins": ["arena.common.templatetags.common"],
        },
    },
]

FORM_RENDERER = "arena.common.forms.FormRenderer"
# The CSS classes for Django's message levels: one for the site's callouts, one for the admin.
MESSAGE_TAGS = {25: "good success", 30: "warn warning", 40: "bad error"}

# Static files are served from their source folders, so that no installation needs collectstatic.
STATIC_URL = "/static/"
STATICFILES_DIRS = [str(files("viewer") / "static")]
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "connect-src": ["'self'"],
        "frame-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "arena.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticatedOrReadOnly"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "arena.common.api.parsers.JSONParser",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "arena.common.api.negotiation.LenientNegotiation",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "arena.common.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "arena.common.error_views.api_exception_handler",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Spar",
    "DESCRIPTION": "An arena for bots that play the card game Spades.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "arena.common.api.schema.add_error_responses",
    ],
    # Generated clients get these as the names of types.
    "ENUM_NAME_OVERRIDES": {
        "VersionState": "arena.bots.models.Version.State",
        "CheckState": "arena.bots.models.Check.State",
        "TableState": "arena.tables.models.Table.State",
        "MatchState": "arena.games.models.Match.State",
        "ReviewState": "arena.reviews.serializers.STATES",
    },
}
