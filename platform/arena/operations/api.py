from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.operations.status import Status, status


class StatusSerializer(serializers.Serializer[Status]):
    troubles = serializers.ListField(
        child=serializers.CharField(), help_text="Empty while all is well."
    )
    workers = serializers.IntegerField()
    slots = serializers.IntegerField(help_text="How many matches the workers play at once.")
    languages = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    parked = serializers.IntegerField(help_text="Jobs that kept failing.")
    oldest_wait_seconds = serializers.FloatField(allow_null=True)


class StatusView(APIView):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """The workers and the queue, for monitoring."""
        return Response(StatusSerializer(status()).data)


urlpatterns = [path("status/", StatusView.as_view(), name="status")]
