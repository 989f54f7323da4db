from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.models import User
from arena.bots import checks
from arena.bots.copies import find_originals
from arena.bots.models import Bot
from arena.bots.queue_status import get_queue_status
from arena.common.exceptions import UserError, show_errors_on
from arena.common.pagination import paginate
from arena.common.stale_forms import require_fresh
from arena.ladders import access, forms
from arena.ladders.models import Entry, Ladder
from arena.ladders.presentation import charts, standings, stats
from arena.ladders.services import moderation, seasons
from arena.ladders.services.entries import find_version_for_higher_limits
from matches.house_bots import ANCHOR_BOT, RANDOM_BOT

AUDIT_LOG_PREVIEW_SIZE = 5
ACTION_FORMS = {
    "void": forms.VoidMatchForm,
    "disqualify": forms.DisqualifyBotForm,
    "close": forms.ReasonForm,
}


@require_safe
def ladder_list(request: HttpRequest) -> HttpResponse:
    ranked = Entry.objects.filter(ladder=OuterRef("pk"), rank__isnull=False)
    leaders = ranked.filter(player__boards__gt=0).order_by("rank", "pk")
    ladders = Ladder.objects.annotate(
        bot_count=Count("entries", filter=Q(entries__rank__isnull=False)),
        leader=Subquery(leaders.values("bot__name")[:1]),
    ).order_by("pk")
    context = {
        "open_ladders": [ladder for ladder in ladders if not ladder.closed_at],
        "closed_ladders": [ladder for ladder in ladders if ladder.closed_at][::-1],
    }
    return render(request, "ladders/list.html", context)


@require_safe
def ladder_detail(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = access.get_ladder_or_404(slug)
    page = paginate(request, ladder.entries.standings())
    context: dict[str, object] = {
        "ladder": ladder,
        "page": page,
        "anchor_bot": ANCHOR_BOT,
        "audit_log": ladder.audit_log.select_related("operator")[:AUDIT_LOG_PREVIEW_SIZE],
        **standings.build_table_context(ladder, page, request.user.get_username()),
    }
    if request.user.is_authenticated:
        own_bots = Bot.objects.filter(owners=request.user, retired=False)
        own_entries = ladder.entries.filter(bot__in=own_bots).exclude(state=Entry.State.LEFT)
        context["own_entries"] = own_entries.select_related("bot", "player").order_by("bot__name")
        context["enterable_bots"] = [
            bot
            for bot in own_bots.exclude(pk__in=own_entries.values("bot"))
            if bot.live_version_id or find_version_for_higher_limits(ladder, bot)
        ]
    return render(request, "ladders/detail.html", context)


@require_safe
def audit_log(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = access.get_ladder_or_404(slug)
    page = paginate(request, ladder.audit_log.select_related("operator"))
    return render(request, "ladders/audit_log.html", {"ladder": ladder, "audit_log": page})


@require_safe
def entry_detail(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    entry = access.get_entry_or_404(slug, name)
    context = {
        "entry": entry,
        "ladder": entry.ladder,
        "is_owner": entry.bot.is_owned_by(request.user),
        "timeline": charts.build_timeline(stats.get_rating_history(entry)),
        "versions": stats.get_version_ratings([entry]),
        "opponents": stats.get_opponent_stats(entry),
        "style_stats": stats.get_style_stats(entry),
        "anchor_bot": ANCHOR_BOT,
        "random_bot": RANDOM_BOT,
    }
    if entry.version:
        context["copy_of"] = find_originals([entry.version_id]).get(entry.version.pk)
    if entry.is_being_checked and entry.latest_check:
        context["queue_status"] = get_queue_status(checks.get_jobs(entry.latest_check))
    return render(request, "ladders/entry.html", context)


@login_required
@require_POST
def enter_ladder(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = access.get_ladder_or_404(slug)
    require_fresh(request, ladder.pk, message=forms.NEW_SEASON_MESSAGE)
    form = forms.EnterLadderForm(request.POST)
    if not form.is_valid():
        raise UserError("Choose a bot to enter.")
    return redirect(access.enter_own_bot(request, ladder, form.cleaned_data["bot"]))


@login_required
@require_POST
def leave_ladder(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    entry = access.get_entry_or_404(slug, name)
    require_fresh(request, entry.ladder_id, message=forms.NEW_SEASON_MESSAGE)
    access.withdraw_own_bot(request, entry)
    return redirect(entry)


@login_required
@require_http_methods(["GET", "POST"])
def create_ladder(request: HttpRequest) -> HttpResponse:
    operator = access.require_operator(request)
    form = forms.LadderForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with show_errors_on(form):
            return redirect(seasons.create_ladder(operator, **form.cleaned_data))
    return render(request, "ladders/new.html", {"form": form})


@login_required
@require_http_methods(["GET", "POST"])
def manage_ladder(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the operator's forms. The `act` field of a POST says which one was submitted."""
    operator = access.require_operator(request)
    ladder = access.get_ladder_or_404(slug)
    action = request.POST.get("act", "")
    action_forms = {
        name: form_class(request.POST if name == action else None, prefix=name, shown=ladder.pk)
        for name, form_class in ACTION_FORMS.items()
    }
    if (form := action_forms.get(action)) is not None and form.is_valid():
        with show_errors_on(form):
            ladder, message = _run_action(action, operator, ladder, form.cleaned_data)
            messages.success(request, message)
            return redirect(ladder)
    return render(request, "ladders/manage.html", {"ladder": ladder, "forms": action_forms})


def _run_action(
    action: str, operator: User, ladder: Ladder, data: dict[str, Any]
) -> tuple[Ladder, str]:
    """Return the ladder, whose URL may have changed, and a message for the operator."""
    if action == "close":
        ladder = seasons.close_season(operator, ladder, data["reason"])
        return ladder, "The season is closed, and your reason is in the audit log."
    if action == "void":
        moderation.void_match(operator, ladder, data["match"], data["reason"])
        done = f"Match {data['match']} is voided"
    else:
        moderation.disqualify_bot(operator, ladder, data["bot"], data["reason"])
        done = f"{data['bot']} is disqualified"
    return ladder, f"{done}, and your reason is in the audit log. The ratings will update shortly."
