"""Opening ladders, and what operators may do to them. Each act goes on the public record."""

from itertools import count

from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.bots.models import Bot
from arena.common.exceptions import UserError
from arena.games import lifecycle
from arena.games.models import Match, Venue
from arena.ladders.models import ANCHOR_SOURCE, Entry, Ladder
from arena.ladders.services import backlog, entries
from matches.clock import Clock
from matches.house_bots import ANCHOR_BOT
from ranking.scale import ANCHOR_ELO
from spades import RULE_SETS, Rules

# The address of the form for a new ladder.
RESERVED_SLUGS = {"new"}
NAMES = {"team-bid": "Team bidding", "three": "Three players", "two": "Two players"}


def open_standard_ladders() -> None:
    """One open ladder for each named rule set, and every house bot on every open ladder."""
    for rule_set, rules in RULE_SETS.items():
        if not Ladder.objects.filter(slug=rule_set).exists():
            name = NAMES.get(rule_set) or rule_set.replace("-", " ").capitalize()
            try:
                _open(rule_set, name, "", rules, Clock(), rule_set)
            except IntegrityError:
                continue  # Another scheduler has just opened it.
    for ladder in Ladder.objects.filter(closed_at=None):
        _add_house_bots(ladder)


def create_ladder(
    operator: User, name: str, description: str, rules: Rules, clock: Clock
) -> Ladder:
    slug = slugify(name)[:60].strip("-") or _free_slug("ladder")
    taken = UserError(f"The address {slug} is taken. Choose another name.", field="name")
    if slug in RESERVED_SLUGS or slug in RULE_SETS:
        raise taken
    try:
        with transaction.atomic():
            ladder = _open(slug, name, description, rules, clock)
            _add_house_bots(ladder)
            ladder.acts.create(operator=operator, what="Opened the ladder")
    except IntegrityError as error:
        raise taken from error
    return ladder


@transaction.atomic
def close_season(operator: User, ladder: Ladder, reason: str) -> Ladder:
    """End a season. A standard ladder moves to a new address, and its next season takes its own."""
    ladder = entries.lock_open_ladder(ladder)
    backlog.drop(ladder, ladder.venue.matches.filter(state=Match.State.PLAYING))
    lifecycle.cancel_matches(ladder.venue.matches.all(), "The season was closed.")
    ladder.closed_at = timezone.now()
    ladder.acts.create(operator=operator, what="Closed the season", reason=reason)
    slug, name = ladder.slug, ladder.name
    if ladder.rule_set:
        ladder.slug = _free_slug(f"{slug}-season")
        ladder.name = f"{name}, season {ladder.slug.rpartition('-')[2]}"
        Venue.objects.filter(pk=ladder.venue_id).update(
            name=_venue_name(ladder.name), url=ladder.get_absolute_url()
        )
    ladder.save()
    if ladder.rule_set:
        season = _open(slug, name, ladder.description, ladder.rules, ladder.clock, ladder.rule_set)
        states = ladder.entries.values_list("bot", "state", "reason")
        # Whoever was benched gets a new start. Whoever left or was disqualified stays out.
        Entry.objects.bulk_create(
            Entry(ladder=season, bot_id=bot)
            if state == Entry.State.BENCHED
            else Entry(ladder=season, bot_id=bot, state=state, reason=why)
            for bot, state, why in states
        )
        _add_house_bots(season)
    return ladder


@transaction.atomic
def disqualify_bot(operator: User, ladder: Ladder, bot_name: str, reason: str) -> None:
    """Take a bot off the ladder for good, and its matches out of everyone's ratings."""
    ladder = Ladder.lock(ladder.pk)
    entry = ladder.entries.filter(bot__name=bot_name).first()
    if entry is None:
        raise UserError(f"No bot called {bot_name} has entered this ladder.", field="bot")
    if bot_name == ANCHOR_BOT:
        raise UserError(f"{bot_name} anchors the ratings, so it has to stay.", field="bot")
    if entry.state == Entry.State.DISQUALIFIED:
        raise UserError(f"{bot_name} is disqualified already.", field="bot")
    entries.set_state(entry, Entry.State.DISQUALIFIED, reason)
    own = ladder.venue.matches.filter(pk__in=entry.bot.participations.values("match"))
    why = f"{bot_name} was disqualified: {reason}"
    lifecycle.cancel_matches(own, why)
    own.filter(state=Match.State.FINISHED).update(state=Match.State.VOID, reason=why, tallied=False)
    ladder.acts.create(operator=operator, what=f"Disqualified {bot_name}", reason=reason)
    text = f"{bot_name} was disqualified from {ladder}. Its page there gives the reason."
    send_notice(entry.bot.owners.all(), text, entry.get_absolute_url())


@transaction.atomic
def void_match(operator: User, ladder: Ladder, match_id: int, reason: str) -> None:
    Ladder.lock(ladder.pk)
    match = ladder.venue.matches.filter(pk=match_id).first()
    if match is None:
        raise UserError(f"This ladder has no match {match_id}.", field="match")
    if not (lifecycle.cancel_match(match, reason) or lifecycle.void_match(match, reason)):
        raise UserError(f"Match {match_id} is {match.state} already.", field="match")
    ladder.acts.create(operator=operator, what=f"Voided match {match_id}", reason=reason)


@transaction.atomic
def _open(
    slug: str, name: str, description: str, rules: Rules, clock: Clock, rule_set: str = ""
) -> Ladder:
    url = reverse("ladders:detail", args=[slug])
    ladder = Ladder.objects.create(
        slug=slug,
        name=name,
        description=description,
        rule_set=rule_set,
        venue=Venue.objects.create(name=_venue_name(name), url=url),
        **Ladder.to_field_values(rules, clock),
    )
    ladder.players.create(source=ANCHOR_SOURCE, elo=ANCHOR_ELO, margin=0, doubt=0)
    return ladder


def _add_house_bots(ladder: Ladder) -> None:
    """One that has an entry keeps it, so a disqualified one stays out."""
    bots = Bot.objects.filter(house=True)
    Entry.objects.bulk_create(
        (Entry(ladder=ladder, bot=bot) for bot in bots), ignore_conflicts=True
    )


def _venue_name(name: str) -> str:
    return name if "ladder" in name.lower() or "season" in name.lower() else f"{name} ladder"


def _free_slug(stem: str) -> str:
    slugs = (f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if not Ladder.objects.filter(slug=slug).exists())
