"""Opens ladders and closes their seasons."""

from itertools import count

from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from arena.accounts.models import User
from arena.bots.models import Bot
from arena.common.exceptions import UserError
from arena.games import lifecycle
from arena.games.models import Match, Venue
from arena.ladders.models import ANCHOR_SOURCE, Entry, Ladder
from arena.ladders.services import backlog, entries
from matches.clock import Clock
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from ranking.scale import ANCHOR_ELO
from spades import RULE_SETS, Rules

# /ladders/new/ is the URL of the form that creates a ladder.
RESERVED_SLUGS = {"new"}
# The other standard ladders are named after their rule sets.
LADDER_NAMES = {"team-bid": "Team bidding", "three": "Three players", "two": "Two players"}


def open_standard_ladders() -> None:
    """Make sure that each named rule set has a ladder, and each open ladder has the house bots."""
    for rule_set, rules in RULE_SETS.items():
        if not Ladder.objects.filter(slug=rule_set).exists():
            name = LADDER_NAMES.get(rule_set) or rule_set.replace("-", " ").capitalize()
            try:
                _open_ladder(rule_set, name, "", rules, Clock(), DEFAULT_LIMITS, rule_set)
            except IntegrityError:
                continue  # Another scheduler has just opened it.
    for ladder in Ladder.objects.filter(closed_at=None):
        _enter_house_bots(ladder)


def create_ladder(
    operator: User,
    name: str,
    description: str,
    rules: Rules,
    clock: Clock,
    limits: ResourceLimits = DEFAULT_LIMITS,
) -> Ladder:
    """Open a custom ladder. Only the house bots are entered in it automatically."""
    slug = slugify(name)[:60].strip("-") or _find_free_slug("ladder")
    slug_taken = UserError(f"The URL /ladders/{slug}/ is taken. Choose another name.", field="name")
    if slug in RESERVED_SLUGS or slug in RULE_SETS:
        raise slug_taken
    try:
        with transaction.atomic():
            ladder = _open_ladder(slug, name, description, rules, clock, limits)
            _enter_house_bots(ladder)
            ladder.audit_log.create(operator=operator, what="Opened the ladder")
    except IntegrityError as error:
        raise slug_taken from error
    return ladder


@transaction.atomic
def close_season(operator: User, ladder: Ladder, reason: str) -> Ladder:
    """Stop all play on a ladder, and return the closed ladder.

    A standard ladder moves to a new URL, and its next season opens at the old one.
    """
    ladder = entries.lock_open_ladder(ladder)
    backlog.delete_unstarted(ladder, ladder.venue.matches.filter(state=Match.State.PLAYING))
    lifecycle.cancel_matches(ladder.venue.matches.all(), "The season was closed.")
    ladder.closed_at = timezone.now()
    ladder.audit_log.create(operator=operator, what="Closed the season", reason=reason)
    if not ladder.rule_set:
        ladder.save()
        return ladder

    slug, name = ladder.slug, ladder.name
    ladder.slug = _find_free_slug(f"{slug}-season")
    ladder.name = f"{name}, season {ladder.slug.rpartition('-')[2]}"
    ladder.save()
    Venue.objects.filter(pk=ladder.venue_id).update(
        name=_format_venue_name(ladder.name), url=ladder.get_absolute_url()
    )
    _open_next_season(ladder, slug, name)
    return ladder


def _open_next_season(closed: Ladder, slug: str, name: str) -> None:
    ladder = _open_ladder(
        slug, name, closed.description, closed.rules, closed.clock, closed.limits, closed.rule_set
    )
    # A benched bot gets a fresh start. A bot that left or was disqualified stays out.
    Entry.objects.bulk_create(
        Entry(ladder=ladder, bot_id=bot_id)
        if state == Entry.State.BENCHED
        else Entry(ladder=ladder, bot_id=bot_id, state=state, reason=reason)
        for bot_id, state, reason in closed.entries.values_list("bot", "state", "reason")
    )
    _enter_house_bots(ladder)


@transaction.atomic
def _open_ladder(
    slug: str,
    name: str,
    description: str,
    rules: Rules,
    clock: Clock,
    limits: ResourceLimits,
    rule_set: str = "",
) -> Ladder:
    url = reverse("ladders:detail", args=[slug])
    ladder = Ladder.objects.create(
        slug=slug,
        name=name,
        description=description,
        rule_set=rule_set,
        venue=Venue.objects.create(name=_format_venue_name(name), url=url),
        **Ladder.to_field_values(rules, clock, limits),
    )
    ladder.players.create(
        source=ANCHOR_SOURCE, elo=ANCHOR_ELO, margin=0, standard_error=0, points=0, points_margin=0
    )
    return ladder


def _enter_house_bots(ladder: Ladder) -> None:
    """Enter the house bots. Existing entries are unchanged, so a disqualified bot stays out."""
    bots = Bot.objects.filter(house=True)
    Entry.objects.bulk_create(
        (Entry(ladder=ladder, bot=bot) for bot in bots), ignore_conflicts=True
    )


def _format_venue_name(name: str) -> str:
    return name if "ladder" in name.lower() or "season" in name.lower() else f"{name} ladder"


def _find_free_slug(prefix: str) -> str:
    slugs = (f"{prefix}-{number}" for number in count(1))
    return next(slug for slug in slugs if not Ladder.objects.filter(slug=slug).exists())
