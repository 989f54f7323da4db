"""The signals that this app sends."""

from django.dispatch import Signal

# Sent with the arguments `match` and `user`. Each receiver returns the positions of participants
# whose logs and notes the user may read without owning them.
find_readable_positions = Signal()
