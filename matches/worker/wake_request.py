"""How a worker treats the times in a wake-up message."""

from datetime import UTC, datetime, timedelta
from typing import Any

from celery.worker.request import Request

# The scheduler keeps sending messages while jobs wait, so an old message is not needed.
EXPIRES_AFTER = timedelta(seconds=10)


class WakeRequest(Request):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # With a time limit, a forged message could end a match.
        self.time_limits = (None, None)
        # A message's age counts from its arrival, since the sender's clock may differ from ours.
        self.expires = datetime.now(UTC) + EXPIRES_AFTER
