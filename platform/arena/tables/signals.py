"""Signals that tables send to the apps above them."""

from django.dispatch import Signal

# Sent with `source`, a `games.Game` or a `Table` that the person may watch. A receiver returns its
# `matches.review.Review`, finished or not, or None.
find_review = Signal()
