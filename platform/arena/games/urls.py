from django.urls import path

from arena.games import views

GAME_PATH = "matches/<int:pk>/games/<int:board>/<int:table>/"

app_name = "games"
urlpatterns = [
    path("matches/", views.match_list, name="list"),
    path("matches/<int:pk>/", views.match_detail, name="match"),
    path(GAME_PATH, views.game_detail, name="game"),
    path(f"{GAME_PATH}embed/", views.game_embed, name="embed"),
    path(f"{GAME_PATH}story/", views.game_payload, name="payload"),
]
