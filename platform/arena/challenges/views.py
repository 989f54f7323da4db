from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import signed_in
from arena.bots.models import Bot
from arena.bots.progress import wait_for
from arena.challenges import issuing
from arena.challenges.forms import ChallengeForm
from arena.challenges.models import Challenge
from arena.common.paging import paginate
from arena.common.refusals import shown_on
from arena.games import lifecycle
from arena.ladders.charts import Axis
from ranking.sequential import WIDEST_GAP, Estimate


@login_required
@require_safe
def challenge_list(request: HttpRequest) -> HttpResponse:
    page = paginate(request, Challenge.objects.visible_to(signed_in(request)), size=25)
    return render(request, "challenges/list.html", {"page": page})


@login_required
@require_http_methods(["GET", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    about = Bot.objects.filter(name=request.GET.get("bot", "").replace("\0", "")).first()
    form = ChallengeForm(request.POST if request.method == "POST" else None, user, about)
    if form.is_valid():
        bot, version = form.cleaned_data["bot"]
        opponent, its_version = form.cleaned_data["opponent"]
        ladder = form.cleaned_data["ladder"]
        with shown_on(form):
            return redirect(issuing.issue(user, bot, version, opponent, its_version, ladder))
    return render(request, "challenges/new.html", {"form": form})


@login_required
@require_safe
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    challenge = get_object_or_404(Challenge.objects.visible_to(signed_in(request)), pk=pk)
    duel = challenge.duel
    context: dict[str, object] = {"challenge": challenge}
    if duel.boards:
        context["elo"] = _gauge(duel.elo)
        context["points"] = duel.points and _gauge(duel.points)
    if challenge.match and not challenge.ended_at:
        context["wait"] = wait_for(lifecycle.jobs_of(challenge.match))
    return render(request, "challenges/detail.html", context)


@login_required
@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(issuing.stop_own(signed_in(request), pk))


def _gauge(estimate: Estimate) -> dict[str, object]:
    """An estimate's places on an axis with zero in its middle."""
    reach = 1.15 * max(5, *(abs(each) for each in estimate if abs(each) < WIDEST_GAP))
    axis = Axis(-reach, reach)
    return {"estimate": estimate, "at": Estimate(*map(axis.at, estimate)), "ticks": axis.ticks()}
