"""A gauntlet's practice results: one entry's for its owners, and everyone's for the organisers."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from arena.accounts.access import get_signed_in_user
from arena.tournaments.models import Entry
from arena.tournaments.presentation import practice_results
from arena.tournaments.services.permissions import require_owner_or_organiser
from arena.tournaments.services.practice import count_boards
from arena.tournaments.views.shortcuts import get_managed_tournament, get_visible_tournament


@login_required
@require_safe
def entry_practice(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """Answer a poll from an entry's page, whose owner is waiting for practice results."""
    tournament, user = get_visible_tournament(request, slug), get_signed_in_user(request)
    entry = get_object_or_404(tournament.entries.for_summary(), bot__name=name)
    require_owner_or_organiser(entry, user)
    context = practice_results.get_practice_context(entry, user)
    context |= {"tournament": tournament, "entry": entry}
    return render(request, "tournaments/includes/practice.html", context)


@login_required
@require_safe
def class_practice(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    if not tournament.is_gauntlet:
        raise Http404("Only a gauntlet has practice results.")
    results = practice_results.get_current_practice(tournament, get_signed_in_user(request))
    entries = tournament.entries.filter(state=Entry.State.ENTERED).for_list()

    def get_win_share(entry: Entry) -> float:
        total = results[entry.pk].card.total if entry.pk in results else None
        return total.win_share.value if total else -1

    rows = [
        (each, results.get(each.pk)) for each in sorted(entries, key=get_win_share, reverse=True)
    ]
    cards = [result.card for _, result in rows if result and result.card.is_complete]
    context = {
        "tournament": tournament,
        "rows": rows,
        "practice_boards": count_boards(tournament),
        "played_count": len(cards),
        "passed_count": sum(bool(card.passed) for card in cards),
    }
    return render(request, "tournaments/manage_practice.html", context)
