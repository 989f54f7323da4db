from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.permissions import AllowAny, BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.accounts import passwords, tokens
from arena.accounts.access import get_signed_in_user
from arena.accounts.deletion import delete_account
from arena.accounts.models import Notice, Token, User
from arena.common.api.serializers import get_validated_data
from arena.common.exceptions import UserError


class MeSerializer(serializers.ModelSerializer[User]):
    unread_notices = serializers.IntegerField(read_only=True)

    class Meta:
        model = User
        fields = ["username", "is_staff", "unread_notices"]


class PasswordSerializer(serializers.Serializer[None]):
    password = serializers.CharField(trim_whitespace=False, write_only=True)


class CredentialsSerializer(PasswordSerializer):
    username = serializers.CharField(max_length=150)
    name = serializers.CharField(
        max_length=100, default="API", help_text="Where the token is used."
    )


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at", "used_at"]


class NewTokenSerializer(serializers.Serializer[dict[str, object]]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    token = serializers.CharField(help_text="The secret. It is shown only once.")


class NoticeSerializer(serializers.ModelSerializer[Notice]):
    class Meta:
        model = Notice
        fields = ["id", "text", "url", "read", "created_at"]


class MeView(generics.RetrieveAPIView[User]):
    """Get the signed-in user."""

    permission_classes = [IsAuthenticated]
    serializer_class = MeSerializer

    def get_object(self) -> User:
        return get_signed_in_user(self.request)


class DeleteMeView(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(request=PasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Delete your account. Bots that only you own are retired, and their results are kept."""
        user = get_signed_in_user(request)
        data = get_validated_data(PasswordSerializer, request)
        passwords.confirm(request, user, data["password"])
        delete_account(user)
        return Response(status=status.HTTP_204_NO_CONTENT)


class BaseTokenView(generics.GenericAPIView[Token]):
    permission_classes = [IsAuthenticated]
    serializer_class = TokenSerializer
    queryset = Token.objects.all()

    def get_queryset(self) -> QuerySet[Token]:
        return super().get_queryset().filter(user=self.request.user.pk)


class TokenListView(BaseTokenView, generics.ListAPIView[Token]):
    """List your API tokens, without their secrets."""

    def get_permissions(self) -> list[BasePermission]:
        return [AllowAny() if self.request.method == "POST" else IsAuthenticated()]

    @extend_schema(request=CredentialsSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Create a token from a username and a password."""
        data = get_validated_data(CredentialsSerializer, request)
        user = passwords.authenticate(request, data["username"], data["password"])
        if user is None:
            raise UserError(passwords.WRONG_CREDENTIALS, status=status.HTTP_401_UNAUTHORIZED)
        token, secret = tokens.issue(user, data["name"])
        serializer = NewTokenSerializer({"id": token.pk, "name": token.name, "token": secret})
        return Response(serializer.data, status=status.HTTP_201_CREATED)


class RevokeTokenView(BaseTokenView, generics.DestroyAPIView[Token]):
    """Revoke a token."""


class NoticeListView(generics.ListAPIView[Notice]):
    """List your notices, newest first."""

    permission_classes = [IsAuthenticated]
    serializer_class = NoticeSerializer
    queryset = Notice.objects.all()
    filterset_fields = ["read"]

    def get_queryset(self) -> QuerySet[Notice]:
        return super().get_queryset().filter(user=self.request.user.pk)


class MarkNoticesReadView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mark all your notices as read."""
        get_signed_in_user(request).notices.filter(read=False).update(read=True)
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("me/", MeView.as_view(), name="me"),
    path("me/delete/", DeleteMeView.as_view(), name="delete-me"),
    path("tokens/", TokenListView.as_view(), name="tokens"),
    path("tokens/<int:pk>/", RevokeTokenView.as_view(), name="token"),
    path("notices/", NoticeListView.as_view(), name="notices"),
    path("notices/read/", MarkNoticesReadView.as_view(), name="read-notices"),
]
