"""Signals that let the apps above this one take part in creating and deleting an account.

Two are sent with the argument `user`, inside the transaction that deletes the account. There are
two so that tournaments are always locked before bots, as everywhere else, which avoids deadlocks.
"""

from django.dispatch import Signal

# Sent first. Receivers hand over or end whatever the user is in charge of.
pre_delete_account = Signal()
# Sent second. Receivers delete the user's private data.
delete_account_data = Signal()

# Sent with the arguments `request` and `redeem` while sign-up is not open. A receiver returns True
# if the visitor came with a link of its own that may create an account. With `redeem`, the account
# is about to be created, and the receiver counts that use.
check_sign_up_link = Signal()
