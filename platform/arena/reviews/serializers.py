from typing import Any

from rest_framework import serializers

from arena.reviews.status import ReviewStatus, State

STATES = [state.value for state in State]


class ReviewQuerySerializer(serializers.Serializer[Any]):
    rounds = serializers.IntegerField(
        min_value=0,
        default=0,
        help_text="The `rounds_done` that you have. `review` is null unless there are more.",
    )


class ReviewStatusSerializer(serializers.Serializer[ReviewStatus]):
    """The state of a game's review, and the rounds that are ready."""

    state = serializers.ChoiceField(
        STATES,
        help_text="`none` means that nobody has asked for it, and `unavailable` that nobody can.",
    )
    message = serializers.CharField(
        allow_blank=True, help_text="Why it waits, has failed or is unavailable. It may be empty."
    )
    rounds_done = serializers.IntegerField(help_text="How many rounds are ready, in order.")
    round_count = serializers.IntegerField(help_text="How many it will have, or 0 if not queued.")
    poll_seconds = serializers.FloatField(help_text="How long to wait before you ask again.")
    review = serializers.DictField(
        allow_null=True, help_text="The `players`, `rounds` and `decisions` of what is ready."
    )
    sign_in_url = serializers.CharField(
        allow_null=True, help_text="It is set if you must sign in to ask for the review."
    )
