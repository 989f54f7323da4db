from django.urls import path

from arena.challenges import views

app_name = "challenges"

urlpatterns = [
    path("challenges/", views.challenge_list, name="list"),
    path("challenges/new/", views.new, name="new"),
    path("challenges/<int:pk>/", views.detail, name="detail"),
    path("challenges/<int:pk>/stop/", views.stop, name="stop"),
]
