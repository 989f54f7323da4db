"""The signals that this app sends. Its receivers are connected in `apps`."""

from django.dispatch import Signal

# Sent with the arguments `bot` and `user`, inside the transaction that adds the owner.
owner_added = Signal()

# Sent with the argument `version` before its files are deleted. Each receiver returns a sentence
# that says why they are still needed, or "".
find_version_use = Signal()

# Sent with the arguments `version` and `user`, who does not own it. If a receiver returns True, the
# user may download its source code.
may_read_source = Signal()

# Sent with the argument `bot` when its last owner's account is deleted. Each receiver returns the
# ids of versions whose source code must be kept, and deletes that source code later.
find_kept_sources = Signal()

# Sent with the argument `bot`. Each receiver returns the ladders or tournaments in which a new
# version of it could play. If `bot` is None, it returns those that any new version could play in.
find_competitions = Signal()
