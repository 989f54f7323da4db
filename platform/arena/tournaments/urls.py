from django.urls import include, path

from arena.tournaments.views import entrants, extensions, organisers, practice, spectators

app_name = "tournaments"

tournament_patterns = [
    path("", spectators.tournament_detail, name="detail"),
    path("screen/", spectators.full_screen, name="screen"),
    path("standings.csv", spectators.standings_csv, name="csv"),
    path("enter/", entrants.enter_bot, name="enter"),
    path("invitation/<str:code>/", entrants.accept_invitation, name="invitation"),
    path("entrants/<str:name>/", entrants.entry_detail, name="entry"),
    path("entrants/<str:name>/practice/", practice.entry_practice, name="entry-practice"),
    path("entrants/<str:name>/<slug:action>/", entrants.entry_action, name="entry-action"),
    path("manage/", organisers.manage, name="manage"),
    path("manage/settings/", organisers.edit_settings, name="settings"),
    path("manage/seeding/", organisers.edit_seeding, name="seeding"),
    path("manage/matches/", organisers.manage_matches, name="manage-matches"),
    path("manage/practice/", practice.class_practice, name="manage-practice"),
    path("manage/extensions/", extensions.manage_extensions, name="extensions"),
    path("manage/clone/", organisers.create_tournament, name="clone"),
    path("manage/delete/", organisers.delete_tournament, name="delete"),
    path("manage/<slug:action>/", organisers.manage_action, name="manage-action"),
    path("<slug:section>/", spectators.tournament_detail, name="section"),
]

urlpatterns = [
    path("tournaments/", spectators.tournament_list, name="list"),
    path("tournaments/new/", organisers.create_tournament, name="new"),
    path("tournaments/<slug:slug>/", include(tournament_patterns)),
    path(
        "bots/<str:name>/versions/<int:number>/tournaments/",
        entrants.version_statuses,
        name="version-statuses",
    ),
]
