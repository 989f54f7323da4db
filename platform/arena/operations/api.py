from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.operations.status import Status, get_status


class StatusSerializer(serializers.Serializer[Status]):
    troubles = serializers.ListField(
        source="problems",
        child=serializers.CharField(),
        help_text="A message for each problem. It is empty if there are none.",
    )
    workers = serializers.IntegerField()
    slots = serializers.IntegerField(help_text="How many matches the workers can play at once.")
    languages = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    parked = serializers.IntegerField(
        source="failed", help_text="How many jobs have failed too often and need a retry."
    )
    oldest_wait_seconds = serializers.FloatField(allow_null=True)


class StatusView(APIView):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """Get the state of the workers and the queue, for monitoring."""
        return Response(StatusSerializer(get_status()).data)


urlpatterns = [path("status/", StatusView.as_view(), name="status")]
