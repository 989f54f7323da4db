from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena.common.request_info import get_site_url
from arena.pages.api_reference import get_api_reference
from arena.pages.manual_contents import list_contents
from arena.pages.markdown_guides import PLACEHOLDER_URL, Guide, load_guides, load_manual
from arena.pages.package_files import list_package_files
from arena.pages.rules_examples import build_rules_context
from arena.pages.tools_wheel import get_tools_wheel

PLAIN_TEXT = "text/plain; charset=utf-8"


def rules_page(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/rules.html", build_rules_context())


def guide_page(request: HttpRequest, slug: str) -> HttpResponse:
    if (guide := load_guides().get(slug)) is None:
        raise Http404("There is no guide at this URL.")
    return _render_guide(request, guide)


@require_safe
def manual_page(request: HttpRequest, slug: str) -> HttpResponse:
    if (page := load_manual().get(slug)) is None:
        raise Http404("The manual has no page at this URL.")
    return _render_guide(request, page)


def _render_guide(request: HttpRequest, guide: Guide) -> HttpResponse:
    html = guide.html.replace(PLACEHOLDER_URL, escape(get_site_url(request)))
    context = {"guide": guide, "body": mark_safe(html), "contents": list_contents()}
    return render(request, "pages/guide.html", context)


@require_safe
def manual_index(request: HttpRequest) -> HttpResponse:
    context = {"contents": list_contents(), "site_url": get_site_url(request)}
    return render(request, "pages/manual.html", context)


@require_safe
def manual_file(request: HttpRequest, name: str) -> HttpResponse:
    """Serve an image or a source file that the manual links to."""
    if (path := list_package_files().get(name)) is None:
        raise Http404("The manual has no file at this URL.")
    content_type = "image/png" if path.suffix == ".png" else PLAIN_TEXT
    return HttpResponse(path.read_bytes(), content_type=content_type)


@require_safe
def api_reference(request: HttpRequest) -> HttpResponse:
    context = {"reference": get_api_reference(), "contents": list_contents()}
    return render(request, "pages/api_reference.html", context)


@require_safe
@never_cache
def tools_requirements(request: HttpRequest) -> HttpResponse:
    """Name the current wheel, so that one `pip install -r` line both installs and upgrades.

    pip accepts a direct link over plain HTTP, where an index would need --trusted-host.
    """
    wheel = get_tools_wheel()
    url = get_site_url(request) + reverse("pages:tools-wheel", args=[wheel.filename])
    return HttpResponse(f"{url}#sha256={wheel.sha256}\n", content_type=PLAIN_TEXT)


@require_safe
def tools_wheel(request: HttpRequest, filename: str) -> HttpResponse:
    wheel = get_tools_wheel()
    if filename != wheel.filename:
        raise Http404("This arena now has other tools. The manual says how to install them.")
    return HttpResponse(wheel.content, content_type="application/zip")
