from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import escape
from django.utils.safestring import mark_safe

from arena.common.request_info import get_site_url
from arena.pages.markdown_guides import PLACEHOLDER_URL, load_guides
from arena.pages.rules_examples import build_rules_context


def rules_page(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/rules.html", build_rules_context())


def guide_page(request: HttpRequest, slug: str) -> HttpResponse:
    guides = load_guides()
    guide = guides.pop(slug, None)
    if guide is None:
        raise Http404("There is no guide at this URL.")
    html = guide.html.replace(PLACEHOLDER_URL, escape(get_site_url(request)))
    context = {"guide": guide, "body": mark_safe(html), "other_guides": guides}
    return render(request, "pages/guide.html", context)
