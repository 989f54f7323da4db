"""Looking up the bot or version in a URL, and checking who may use it."""

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404

from arena.bots.models import Bot, Version
from arena.bots.signals import may_read_source
from arena.common.storage import open_file


def get_bot_or_404(name: str) -> Bot:
    bot = Bot.objects.select_related("live_version").find(name)
    if bot is None:
        raise Http404("There is no bot with this name.")
    return bot


def get_owned_bot(request: HttpRequest, name: str) -> Bot:
    bot = get_bot_or_404(name)
    require_owner(request, bot)
    return bot


def require_owner(request: HttpRequest, bot: Bot) -> None:
    if not bot.is_owned_by(request.user):
        raise PermissionDenied(f"Only the owners of {bot} may do this.")


def get_version_or_404(bot: Bot, number: int) -> Version:
    # The bot is read again in the same query, or a version that has just passed could look as if
    # it had not become live.
    return get_object_or_404(bot.versions.select_related("bot__live_version"), number=number)


def serve_source(request: HttpRequest, name: str, number: int) -> FileResponse:
    """Return a version's source as a zip file, if the user may read it."""
    bot = get_bot_or_404(name)
    version = get_version_or_404(bot, number)
    if not (bot.published or bot.is_owned_by(request.user) or _is_granted(request, version)):
        raise PermissionDenied(f"Only the owners of {bot} may download its source code.")
    if not version.source:
        raise Http404("The source code of this version has been deleted.")
    filename = f"{bot.name.replace(':', '-')}-v{version.number}.zip"
    return FileResponse(open_file(str(version.source)), as_attachment=True, filename=filename)


def _is_granted(request: HttpRequest, version: Version) -> bool:
    answers = may_read_source.send(Version, version=version, user=request.user)
    return any(answer for _, answer in answers)
