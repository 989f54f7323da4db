from django.urls import path

from arena.games import views

GAME = "matches/<int:pk>/games/<int:board>/<int:table>/"

app_name = "games"
urlpatterns = [
    path("matches/", views.match_list, name="list"),
    path("matches/<int:pk>/", views.match_page, name="match"),
    path(GAME, views.game_page, name="game"),
    path(f"{GAME}embed/", views.embed_page, name="embed"),
    path(f"{GAME}story/", views.game_story, name="story"),
]
