"""The signals that this app sends. Its receivers are connected in `apps`."""

from django.dispatch import Signal

# Lets a higher app add to an organiser's page. Sent with the arguments `slot`, `request`,
# `tournament` and `entry` (None except on an entry's page). Each receiver returns safe HTML, or "".
render_organiser_slot = Signal()
