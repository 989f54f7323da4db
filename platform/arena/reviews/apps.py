from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "arena.reviews"

    def ready(self) -> None:
        from django.db.models.signals import pre_delete

        from arena.games.signals import find_finished_review
        from arena.jobs.handlers import register_handler
        from arena.reviews import jobs, status
        from arena.reviews.job_handlers import ReviewJobHandler
        from arena.reviews.models import GameReview
        from arena.tables.signals import find_review

        register_handler(ReviewJobHandler())
        find_finished_review.connect(status.find_finished_review)
        find_review.connect(status.find_review_so_far)
        # The jobs are locked first, as in accepting a result, or PostgreSQL could deadlock.
        pre_delete.connect(jobs.delete_jobs, GameReview)
