"""Submissions as the organisers' pages show them: with results, and with people's names."""

from dataclasses import dataclass

from arena.accounts.models import User
from arena.assignments.presentation.submissions import Submission, list_submissions
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.practice_results import get_current_practice
from arena.tournaments.presentation.scores import EntryResult, Scorecard, get_entry_results


@dataclass(frozen=True)
class SubmissionRow:
    submission: Submission
    result: EntryResult | None
    # Only while the entry's version can still change, and so has no marks.
    practice: Scorecard | None
    # `submission.identical_to`, with the name of the person after each classmate's bot.
    identical_to: list[str]

    @property
    def card(self) -> Scorecard | None:
        """The results against all of a gauntlet's opponents, from the marking or from practice."""
        card = self.practice or (self.result.card if self.result else None)
        return card if card and card.is_complete else None


def list_submission_rows(tournament: Tournament, organiser: User) -> list[SubmissionRow]:
    submissions, results = list_submissions(tournament), get_entry_results(tournament)
    practice = get_current_practice(tournament, organiser) if tournament.is_gauntlet else {}
    labels = {
        each.entry.bot.name: f"{each.entry.bot.name} ({each.member})"
        for each in submissions
        if each.entry and each.member
    }

    def build(submission: Submission) -> SubmissionRow:
        entry = submission.entry
        if entry is None:
            return SubmissionRow(submission, None, None, [])
        card = practice[entry.pk].card if entry.pk in practice and not entry.is_frozen else None
        identical_to = [labels.get(name, name) for name in submission.identical_to]
        return SubmissionRow(submission, results.get(entry.pk), card, identical_to)

    return list(map(build, submissions))
