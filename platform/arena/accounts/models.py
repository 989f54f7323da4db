from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """Someone who owns bots, organises tournaments or, as staff, operates the arena."""
