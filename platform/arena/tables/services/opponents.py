"""Which bots a person may seat at a table."""

from collections.abc import Sequence
from http import HTTPStatus

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q

from arena.accounts.models import User
from arena.bots.models import Bot, Version
from arena.common.exceptions import UserError
from arena.jobs import job_needs
from arena.jobs.models import Worker
from arena.tables.models import TABLE_JOB, OptOut
from matches.house_bots import ANCHOR_BOT, DEFAULT_CHALLENGE_OPPONENT, EXPERT_BOT, SEARCH_BOT
from spades import Rules

Visitor = User | AnonymousUser | None

ME, OPEN = "me", "open"
# "shark#3" is a version, and "open#live" is a bot that is called open.
VERSION_MARK, LIVE = "#", "live"
# Best first. The strongest house bot is the partner, stands in and gives hints.
PARTNERS = (EXPERT_BOT, SEARCH_BOT, DEFAULT_CHALLENGE_OPPONENT, ANCHOR_BOT)
OPPONENTS = (DEFAULT_CHALLENGE_OPPONENT, ANCHOR_BOT, SEARCH_BOT)


def choose_stand_in(seated: Sequence[Version]) -> Version | None:
    return _find_house_version(PARTNERS, seated)


def get_basic_stand_in() -> Version | None:
    """Return the stand-in that every worker can run."""
    return _find_house_version(PARTNERS[1:])


def get_house_version(*, is_partner: bool) -> Version:
    if version := _find_house_version(PARTNERS if is_partner else OPPONENTS):
        return version
    raise UserError(
        "This arena has no working house bot. Ask the operator to look at the status page.",
        status=HTTPStatus.SERVICE_UNAVAILABLE,
    )


def get_default_seats(rules: Rules, opponent: str | None = None) -> list[str]:
    """Seat the person at South with a house partner, against this bot or a house bot."""
    rival = format_choice(opponent or get_house_version(is_partner=False).bot.name)
    seats = [ME, *[rival] * (rules.seats - 1)]
    if partner := rules.partner_of(0):
        seats[partner] = get_house_version(is_partner=True).bot.name
    return seats


def format_choice(name: str, number: int | None = None) -> str:
    if number is None and name not in (ME, OPEN):
        return name
    return f"{name}{VERSION_MARK}{number or LIVE}"


def get_seat_choices(user: Visitor) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return the bots that the user may seat, in groups as a form's select takes them."""
    is_ready = Q(house=True) | Q(live_version__isnull=False)
    live = Bot.objects.filter(is_ready, retired=False, table_opt_out=None).order_by("name")
    if not _find_house_version((EXPERT_BOT,)):
        live = live.exclude(name=EXPERT_BOT)
    own: list[tuple[str, str]] = []
    if isinstance(user, User):
        live = live.exclude(owners=user)
        versions = Version.objects.with_files().filter(bot__owners=user, state=Version.State.READY)
        rows = versions.order_by("bot__name", "-number").values_list("bot__name", "number")
        own = [(format_choice(name, number), f"{name} v{number}") for name, number in rows]
    names = list(live.values_list("name", "house"))
    groups = [
        ("House bots", [(name, name) for name, house in names if house]),
        ("Your bots", own),
        ("Other bots", [(format_choice(name), name) for name, house in names if not house]),
    ]
    return [(label, choices) for label, choices in groups if choices]


def resolve_choice(user: Visitor, choice: str) -> Version:
    """Return the version that "shark" or "shark#3" names, if the user may seat it."""
    name, _, number = choice.partition(VERSION_MARK)
    bot = Bot.objects.select_related("live_version").find(name)
    if bot is None:
        raise UserError(
            f'There is no bot called "{name}". A seat is "{ME}", "{OPEN}" or a bot\'s name.',
            "seats",
        )
    version = _get_current_version(bot)
    if number not in ("", LIVE):
        if not (number.isdecimal() and len(number) < 10):
            raise UserError(f"Write a version like {format_choice(bot.name, 3)}.", "seats")
        version = bot.versions.filter(number=int(number)).first()
    if reason := get_blocked_reason(user, bot, version):
        raise UserError(reason, "seats")
    assert version
    return version


def get_blocked_reason(user: Visitor, bot: Bot, version: Version | None) -> str:
    """Return why the user may not seat this version of the bot, or "" if they may."""
    if bot.name == EXPERT_BOT and not _can_seat_expert(bot):
        return f"This arena cannot run {bot} at the moment. Choose {SEARCH_BOT}."
    if not (user and bot.is_owned_by(user)):
        if is_opted_out(bot):
            return f"The owners of {bot} do not let people play with it. Choose another bot."
        if bot.retired:
            return f"{bot} is retired. Choose another bot."
        if version != _get_current_version(bot):
            return f"Only the owners of {bot} may choose a version that is not live."
    if version is None or not (version.state == Version.State.READY or bot.house):
        return f"{bot} has no version that has passed its check, or none with this number."
    if version.files_deleted_at:
        return f"The files of {version} have been deleted. Choose another version."
    return ""


def can_play_against(user: Visitor, bot: Bot) -> bool:
    return not get_blocked_reason(user, bot, _get_current_version(bot))


def can_run(worker: Worker, versions: Sequence[Version]) -> bool:
    """Whether the worker can run a table with all these bots."""
    needs = job_needs.join(version.needs for version in versions)
    return worker.can_run(needs, all(version.bot.house for version in versions), TABLE_JOB)


def is_opted_out(bot: Bot) -> bool:
    return OptOut.objects.filter(bot=bot).exists()


def set_opted_out(bot: Bot, opted_out: bool) -> None:
    """Set whether only the bot's owners may seat it. Games that have begun go on."""
    if opted_out:
        OptOut.objects.get_or_create(bot=bot)
    else:
        OptOut.objects.filter(bot=bot).delete()


def _find_house_version(names: tuple[str, ...], beside: Sequence[Version] = ()) -> Version | None:
    bots = Bot.objects.filter(name__in=names, retired=False).select_related("live_version__bot")
    ordered = sorted(bots, key=lambda bot: names.index(bot.name))
    usable = (bot for bot in ordered if bot.name != EXPERT_BOT or _can_seat_expert(bot, beside))
    return next(filter(None, map(_get_current_version, usable)), None)


def _can_seat_expert(expert: Bot, beside: Sequence[Version] = ()) -> bool:
    """Whether it is ready, and would keep no table waiting. It needs NumPy and a recent worker."""
    if expert.live_version is None:
        return False
    versions = [expert.live_version, *beside]
    workers = [each for each in Worker.objects.connected() if TABLE_JOB in each.kinds]
    return not workers or any(can_run(each, versions) for each in workers)


def _get_current_version(bot: Bot) -> Version | None:
    """Return the live version. In a new arena, a table may wait for a house bot to be built."""
    if bot.live_version or not bot.house:
        return bot.live_version
    pending = bot.versions.filter(state__in=(Version.State.BUILDING, Version.State.CHECKING))
    return pending.order_by("number").last()
