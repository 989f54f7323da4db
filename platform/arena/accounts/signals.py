"""Signals that let the apps above this one take part in deleting an account.

Both are sent with the argument `user`, inside the transaction that deletes the account. There are
two so that tournaments are always locked before bots, as everywhere else, which avoids deadlocks.
"""

from django.dispatch import Signal

# Sent first. Receivers hand over or end whatever the user is in charge of.
pre_delete_account = Signal()
# Sent second. Receivers delete the user's private data.
delete_account_data = Signal()
