from django.urls import include, path

from arena.tournaments.views import entrants, organisers, spectators

app_name = "tournaments"

of_one = [
    path("", spectators.detail, name="detail"),
    path("screen/", spectators.screen, name="screen"),
    path("standings.csv", spectators.standings_csv, name="csv"),
    path("enter/", entrants.enter, name="enter"),
    path("invitation/<str:code>/", entrants.invitation, name="invitation"),
    path("entrants/<str:name>/", entrants.entry, name="entry"),
    path("entrants/<str:name>/<slug:act>/", entrants.act, name="entry-act"),
    path("manage/", organisers.manage, name="manage"),
    path("manage/settings/", organisers.settings, name="settings"),
    path("manage/seeding/", organisers.seeding, name="seeding"),
    path("manage/matches/", organisers.matches, name="manage-matches"),
    path("manage/<slug:act>/", organisers.act, name="act"),
    path("<slug:section>/", spectators.detail, name="section"),
]

urlpatterns = [
    path("tournaments/", spectators.index, name="list"),
    path("tournaments/new/", organisers.new, name="new"),
    path("tournaments/<slug:slug>/", include(of_one)),
]
