"""The signals that this app sends."""

from django.dispatch import Signal

# Sent with the arguments `match` and `user`. Each receiver returns the positions of participants
# whose logs and notes the user may read without owning them.
find_readable_positions = Signal()
# Sent with the arguments `game` and `replay`. A receiver returns its finished review, or None.
find_finished_review = Signal()
