"""Lists of bots and of a bot's versions."""

from django.contrib.auth.decorators import login_required
from django.db.models import F, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from arena.accounts.access import get_signed_in_user
from arena.accounts.models import User
from arena.bots import quota
from arena.bots.access import get_bot_or_404
from arena.bots.models import Bot, Version
from arena.common.pagination import paginate


@require_safe
def bot_list(request: HttpRequest) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    bots = Bot.objects.select_related("live_version").prefetch_related("owners")
    if search:
        owned_by_user = Bot.objects.filter(owners__username_key=search)
        bots = bots.with_name_containing(search) | bots.filter(pk__in=owned_by_user)
    else:
        bots = bots.filter(retired=False).exclude(live_version=None)
    newest = F("live_version__created_at").desc(nulls_last=True)
    bots = bots.defer("live_version__build_log").order_by(newest, "-pk")
    return render(request, "bots/list.html", {"page": paginate(request, bots), "search": search})


@login_required
@require_safe
def own_bot_list(request: HttpRequest) -> HttpResponse:
    user = get_signed_in_user(request)
    last_requested = Version.objects.with_files().filter(bot=OuterRef("pk"))
    last_requested = last_requested.order_by("-requested_at", "-number")
    bots = user.bots.select_related("live_version").annotate(
        requested_state=Subquery(last_requested.values("state")[:1]),
        requested_number=Subquery(last_requested.values("number")[:1]),
    )
    context = {
        "page": paginate(request, bots.order_by("retired", "-pk")),
        "invitations": user.bot_invitations.prefetch_related("owners"),
        **_get_storage_context(user),
    }
    return render(request, "bots/mine.html", context)


@require_safe
def version_list(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_bot_or_404(name)
    page = paginate(request, bot.versions.defer("build_log").order_by("-number"))
    context: dict[str, object] = {"bot": bot, "page": page}
    if bot.is_owned_by(request.user):
        live_number = bot.live_version.number if bot.live_version else 0
        earlier = bot.versions.with_files().filter(number__lt=live_number)
        context |= {"is_owner": True, "has_earlier_files": earlier.exists()}
        context |= _get_storage_context(get_signed_in_user(request))
    return render(request, "bots/versions.html", context)


def _get_storage_context(user: User) -> dict[str, object]:
    return {"used_bytes": quota.get_used_bytes(user), "limit_bytes": quota.get_limit_bytes(user)}
