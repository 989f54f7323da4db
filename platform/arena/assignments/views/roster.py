"""The organisers' pages for the roster, and for handing out its links."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import get_signed_in_user
from arena.assignments.forms import MemberForm
from arena.assignments.presentation import link_list
from arena.assignments.presentation.submissions import Submission, list_submissions
from arena.assignments.services import links, mailing, roster
from arena.common.exceptions import show_errors_on
from arena.common.request_info import get_site_url
from arena.common.stale_forms import require_fresh
from arena.tournaments.views.shortcuts import get_managed_tournament
from spades.wording import pluralise

FILTERS: dict[str, tuple[str, Callable[[Submission], object]]] = {
    "": ("Everyone", lambda row: True),
    "not-joined": ("Have not joined", lambda row: row.user is None),
    "nothing": ("Joined, but handed in nothing", lambda row: row.user and not row.entry),
    "handed-in": ("Handed in", lambda row: row.entry),
}


@login_required
@require_safe
@never_cache
def roster_list(request: HttpRequest, slug: str) -> HttpResponse:
    tournament, site_url = get_managed_tournament(request, slug), get_site_url(request)
    submissions = list_submissions(tournament)
    people = list({row.member: row for row in submissions if row.member}.items())
    shown = request.GET.get("show", "")
    is_shown = FILTERS.get(shown, FILTERS[""])[1]
    waiting = [member for member, row in people if row.user is None]
    context = {
        "tournament": tournament,
        "size": len(people),
        "rows": [(row, site_url + links.get_link_path(m)) for m, row in people if is_shown(row)],
        "filters": [
            (key, label, sum(bool(test(row)) for _, row in people))
            for key, (label, test) in FILTERS.items()
        ],
        "shown": shown,
        "waiting_count": len(waiting),
        "blocked_link_count": sum(not links.can_create_account(member) for member in waiting),
        "strangers": [row for row in submissions if row.member is None],
        "mail_blocked_reason": mailing.get_blocked_reason(get_signed_in_user(request)),
        "recipient_count": mailing.get_recipients(tournament).count(),
    }
    return render(request, "assignments/roster.html", context)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def edit_member(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    member = roster.get_member(tournament, pk)
    form = MemberForm(request.POST if request.method == "POST" else None, member)
    if form.is_valid():
        with show_errors_on(form):
            username = form.cleaned_data["username"]
            roster.update_member(member, get_signed_in_user(request), form.get_details(), username)
            messages.success(request, "The changes have been saved.")
            return redirect("assignments:roster", slug)
    link = get_site_url(request) + links.get_link_path(member)
    taken = tournament.roster.exclude(user=None).values("user")
    context = {
        "tournament": tournament,
        "member": member,
        "submissions": [row for row in list_submissions(tournament) if row.member == member],
        "form": form,
        "link": link,
        "mailto_url": link_list.get_mailto_url(member, link),
        "free_accounts": tournament.venue.watchers.exclude(pk__in=taken).order_by("username"),
    }
    return render(request, "assignments/member.html", context)


@login_required
@require_POST
def remove_member(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    member = roster.get_member(get_managed_tournament(request, slug), pk)
    require_fresh(request, member.user_id)
    roster.remove_member(member, get_signed_in_user(request))
    messages.success(request, "The person has been removed from the roster.")
    return redirect("assignments:roster", slug)


@login_required
@require_POST
def renew_link(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    member = roster.get_member(get_managed_tournament(request, slug), pk)
    require_fresh(request, member.user_id, member.link_salt)
    links.renew_link(member, get_signed_in_user(request))
    messages.success(request, "The old link no longer works. Give this person the new one.")
    return redirect("assignments:member", slug, pk)


@login_required
@require_safe
@never_cache
def links_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    return link_list.serve_links_csv(get_managed_tournament(request, slug), get_site_url(request))


@login_required
@require_safe
@never_cache
def print_links(request: HttpRequest, slug: str) -> HttpResponse:
    tournament, site_url = get_managed_tournament(request, slug), get_site_url(request)
    members = tournament.roster.filter(user=None)
    slips = [(member, site_url + links.get_link_path(member)) for member in members]
    return render(request, "assignments/slips.html", {"tournament": tournament, "slips": slips})


@login_required
@require_POST
def send_links(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    result = mailing.send_links(tournament, get_signed_in_user(request), get_site_url(request))
    messages.success(request, f"The arena sent {pluralise(result.sent, 'e-mail')}.")
    if result.refused:
        count = len(result.refused)
        messages.warning(
            request,
            f"The mail server refused {count} of the addresses. "
            "Check those that are not marked as sent.",
        )
    if result.remaining:
        messages.warning(
            request,
            f"The mail server is slow. Press the button again for the other {result.remaining}.",
        )
    return redirect("assignments:roster", slug)
