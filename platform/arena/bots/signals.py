"""The signals that this app sends. Its receivers are connected in `apps`."""

from django.dispatch import Signal

# Sent with the arguments `bot` and `user`, inside the transaction that adds the owner.
owner_added = Signal()
