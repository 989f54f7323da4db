"""The signals that this app sends. Its receivers are connected in `apps`."""

from django.dispatch import Signal

# Sent with the arguments `bot` and `user`, inside the transaction that adds the owner.
owner_added = Signal()

# Sent with the argument `version` before its files are deleted. Each receiver returns a sentence
# that says why they are still needed, or "".
find_version_use = Signal()
