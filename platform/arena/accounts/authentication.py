from datetime import timedelta

from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from arena.accounts import tokens
from arena.accounts.models import Token, User

# `used_at` is updated at most this often, which saves a write on most requests.
USED_AT_PRECISION = timedelta(minutes=1)


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        secret = tokens.get_bearer_token(request)
        if secret is None:
            return None
        matching = Token.objects.filter(digest=tokens.hash_secret(secret), user__is_active=True)
        token = matching.select_related("user").first()
        if token is None:
            raise AuthenticationFailed(
                "This API token is unknown or revoked. Get a new one with `spar login`."
            )
        now = timezone.now()
        if token.used_at is None or now - token.used_at > USED_AT_PRECISION:
            matching.update(used_at=now)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
