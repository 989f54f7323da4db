from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import get_signed_in_user
from arena.bots.models import Bot
from arena.bots.queue_status import get_queue_status
from arena.challenges import services
from arena.challenges.forms import ChallengeForm
from arena.challenges.models import Challenge
from arena.challenges.perspective import list_perspectives
from arena.common.exceptions import show_errors_on
from arena.common.pagination import paginate
from arena.games import lifecycle
from arena.ladders.presentation.charts import Axis
from ranking.sequential import FAULT_LEAD, UNBOUNDED_ELO, Estimate

# A gauge's axis extends a little beyond the interval, and never less than this far from zero.
GAUGE_PADDING_FACTOR = 1.15
MIN_GAUGE_EXTENT = 5


@login_required
@require_safe
def challenge_list(request: HttpRequest) -> HttpResponse:
    user = get_signed_in_user(request)
    page = paginate(request, Challenge.objects.visible_to(user), size=25)
    context = {"page": page, "perspectives": list_perspectives(page, user)}
    return render(request, "challenges/list.html", context)


@login_required
@require_http_methods(["GET", "POST"])
def create_challenge(request: HttpRequest) -> HttpResponse:
    user = get_signed_in_user(request)
    from_bot = Bot.objects.filter(name=request.GET.get("bot", "").replace("\0", "")).first()
    form = ChallengeForm(request.POST if request.method == "POST" else None, user, from_bot)
    if form.is_valid():
        bot, version = form.cleaned_data["bot"]
        opponent, opponent_version = form.cleaned_data["opponent"]
        ladder, by = form.cleaned_data["ladder"], form.cleaned_data["by"]
        with show_errors_on(form):
            return redirect(
                services.create_challenge(
                    user, bot, version, opponent, opponent_version, ladder, by
                )
            )
    return render(request, "challenges/new.html", {"form": form})


@login_required
@require_safe
def challenge_detail(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_signed_in_user(request)
    challenge = get_object_or_404(Challenge.objects.visible_to(user), pk=pk)
    (perspective,) = list_perspectives([challenge], user)
    duel = perspective.duel
    context: dict[str, object] = {"challenge": challenge, "perspective": perspective}
    if duel.boards:
        points = duel.points
        context["fault_lead"] = FAULT_LEAD
        context["elo_gauge"] = _build_gauge(duel.elo)
        context["points_gauge"] = points and _build_gauge(points)
    if challenge.match and not challenge.ended_at:
        context["queue_status"] = get_queue_status(lifecycle.get_jobs(challenge.match))
    return render(request, "challenges/detail.html", context)


@login_required
@require_POST
def stop_challenge(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(services.stop_own_challenge(get_signed_in_user(request), pk))


def _build_gauge(estimate: Estimate) -> dict[str, object]:
    """Return the context for gauge.html, which draws an estimate on an axis centred on zero."""
    finite = [abs(value) for value in estimate if abs(value) < UNBOUNDED_ELO]
    extent = GAUGE_PADDING_FACTOR * max([MIN_GAUGE_EXTENT, *finite])
    axis = Axis(-extent, extent)
    positions = Estimate(*map(axis.position, estimate))
    return {"estimate": estimate, "positions": positions, "ticks": axis.ticks()}
