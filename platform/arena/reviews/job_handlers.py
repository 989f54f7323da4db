"""The handler of review jobs: what a worker is sent, and how its round is checked and stored."""

import gzip
from collections.abc import Callable

import msgspec
from django.conf import settings
from django.db.models import F
from django.utils import timezone

from arena.jobs.handlers import MAX_REPORT_BYTES, InvalidResult, JobHandler, JobResult
from arena.jobs.models import Job
from arena.reviews import jobs
from arena.reviews.models import GameReview
from matches import replay
from matches.review import ReviewError, RoundReview
from matches.review.validation import validate_round
from matches.worker.protocol import REVIEW_JOB, DeclineReport, ReviewJobSpec


class ReviewJobHandler(JobHandler):
    name = REVIEW_JOB
    worker_requirement = "a newer release of Spar, with NumPy 2"

    def build_spec(self, job: Job) -> ReviewJobSpec:
        content = msgspec.Raw(GameReview.objects.get(pk=job.subject).read_replay_json())
        return ReviewJobSpec(content, job.details["round"], settings.SPAR_REVIEW_EFFORT)

    def get_files(self, job: Job) -> dict[str, str]:
        return {}

    def describe(self, job: Job) -> str:
        review = GameReview.objects.filter(pk=job.subject).defer("replay").first()
        game = (review.game or review.table) if review else "a deleted game"
        return f"Round {job.details['round']} of the review of {game}"

    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        review, number = GameReview.objects.filter(pk=job.subject).first(), job.details["round"]
        if review is None:
            raise InvalidResult("the game has been deleted")
        try:
            part = msgspec.json.decode(result.body.read(MAX_REPORT_BYTES), type=RoundReview)
            validate_round(replay.decode(review.read_replay_json()), number, part)
        except (msgspec.DecodeError, ReviewError, UnicodeDecodeError, RecursionError) as error:
            raise InvalidResult(str(error)[:500]) from error
        content = gzip.compress(msgspec.json.encode(part), mtime=0)

        def save() -> None:
            if GameReview.objects.filter(pk=review.pk).update(
                rounds_done=F("rounds_done") + 1,
                seconds=F("seconds") + result.seconds,
                updated_at=timezone.now(),
            ):
                review.rounds.create(number=number, content=content)
                jobs.queue_next_round(review, job)

        return save

    def record_decline(self, job: Job, report: DeclineReport) -> str:
        raise InvalidResult("a review job has no bots")

    def name_unrunnable_bots(self, job: Job) -> str:
        return ""
