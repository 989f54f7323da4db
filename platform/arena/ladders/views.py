from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.bots import checks
from arena.bots.models import Bot
from arena.bots.queue_status import get_queue_status
from arena.common.exceptions import UserError, show_errors_on
from arena.common.pagination import paginate
from arena.ladders import access, forms
from arena.ladders.models import Entry, Ladder
from arena.ladders.presentation import charts, standings, stats
from arena.ladders.services import seasons
from matches.house_bots import ANCHOR_BOT, RANDOM_BOT
from ranking.rating import MIN_ESTABLISHED_BOARDS

RECENT_ACTS = 5


@require_safe
def ladder_list(request: HttpRequest) -> HttpResponse:
    ranked = Entry.objects.filter(ladder=OuterRef("pk"), rank__isnull=False)
    leaders = ranked.filter(player__boards__gt=0).order_by("rank", "pk")
    ladders = Ladder.objects.annotate(
        bots=Count("entries", filter=Q(entries__rank__isnull=False)),
        leader=Subquery(leaders.values("bot__name")[:1]),
    ).order_by("pk")
    context = {
        "open": [ladder for ladder in ladders if not ladder.closed_at],
        "closed": [ladder for ladder in ladders if ladder.closed_at][::-1],
    }
    return render(request, "ladders/list.html", context)


@require_safe
def ladder_detail(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = access.get_ladder_or_404(slug)
    page = paginate(request, ladder.entries.standings())
    context: dict[str, object] = {
        "ladder": ladder,
        "page": page,
        **standings.table(ladder, page, request.user.get_username()),
        "anchor_bot": ANCHOR_BOT,
        "random_bot": RANDOM_BOT,
        "enough_games": MIN_ESTABLISHED_BOARDS * ladder.sides,
    }
    if request.user.is_authenticated:
        own = Bot.objects.filter(owners=request.user, retired=False)
        entered = ladder.entries.filter(bot__in=own).exclude(state=Entry.State.LEFT)
        context["own"] = entered.select_related("bot", "player").order_by("bot__name")
        context["outside"] = own.filter(live_version__isnull=False).exclude(
            pk__in=entered.values("bot")
        )
    context["acts"] = ladder.acts.select_related("operator")[:RECENT_ACTS]
    return render(request, "ladders/detail.html", context)


@require_safe
def record(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = access.get_ladder_or_404(slug)
    page = paginate(request, ladder.acts.select_related("operator"))
    return render(request, "ladders/audit_log.html", {"ladder": ladder, "acts": page})


@require_safe
def entry_detail(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    entry = access.get_entry_or_404(slug, name)
    context = {
        "entry": entry,
        "ladder": entry.ladder,
        "owner": entry.bot.is_owned_by(request.user),
        "timeline": charts.timeline(stats.history(entry)),
        "versions": stats.versions(entry),
        "opponents": stats.opponents(entry),
        "style": stats.get_style_stats(entry),
        "anchor_bot": ANCHOR_BOT,
        "random_bot": RANDOM_BOT,
        "enough_games": MIN_ESTABLISHED_BOARDS * entry.ladder.sides,
    }
    if entry.checking and entry.latest_check:
        context["queue_status"] = get_queue_status(checks.get_jobs(entry.latest_check))
    return render(request, "ladders/entry.html", context)


@login_required
@require_POST
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    ladder, form = access.get_ladder_or_404(slug), forms.EnterForm(request.POST)
    if not form.is_valid():
        raise UserError("Choose a bot to enter.")
    return redirect(access.enter_own_bot(request, ladder, form.cleaned_data["bot"]))


@login_required
@require_POST
def leave(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    entry = access.get_entry_or_404(slug, name)
    access.withdraw_own_bot(request, entry)
    return redirect(entry)


@login_required
@require_http_methods(["GET", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    operator = access.require_operator(request)
    form = forms.LadderForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with show_errors_on(form):
            return redirect(seasons.create_ladder(operator, **form.cleaned_data))
    return render(request, "ladders/new.html", {"form": form})


@login_required
@require_http_methods(["GET", "POST"])
def operate(request: HttpRequest, slug: str) -> HttpResponse:
    operator, ladder = access.require_operator(request), access.get_ladder_or_404(slug)
    kinds = {"void": forms.VoidForm, "disqualify": forms.DisqualifyForm, "close": forms.ReasonForm}
    act = request.POST.get("act", "")
    shown = {
        name: kind(request.POST if name == act else None, prefix=name)
        for name, kind in kinds.items()
    }
    if act in shown and shown[act].is_valid():
        with show_errors_on(shown[act]):
            given = shown[act].cleaned_data
            if act == "void":
                seasons.void_match(operator, ladder, given["match"], given["reason"])
            elif act == "disqualify":
                seasons.disqualify_bot(operator, ladder, given["bot"], given["reason"])
            else:
                ladder = seasons.close_season(operator, ladder, given["reason"])
            messages.success(request, "That is done and on the record. The ratings follow shortly.")
            return redirect(ladder)
    return render(request, "ladders/manage.html", {"ladder": ladder, "forms": shown})
