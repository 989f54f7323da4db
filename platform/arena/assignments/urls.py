"""These come before the URLs of the tournaments app, which take any word for a section."""

from django.urls import include, path

from arena.assignments.views import joining, roster, roster_import, submissions

app_name = "assignments"

tournament_patterns = [
    path("roster/", roster.roster_list, name="roster"),
    path("roster/import/", roster_import.import_roster, name="import"),
    path("roster/links.csv", roster.links_csv, name="links-csv"),
    path("roster/print/", roster.print_links, name="print-links"),
    path("roster/send-links/", roster.send_links, name="send-links"),
    path("roster/<int:pk>/", roster.edit_member, name="member"),
    path("roster/<int:pk>/remove/", roster.remove_member, name="remove-member"),
    path("roster/<int:pk>/renew-link/", roster.renew_link, name="renew-link"),
    path("submissions/", submissions.submission_list, name="submissions"),
    path("submissions/<str:name>/", submissions.submission_detail, name="submission"),
    path("sources.zip", submissions.sources_zip, name="sources"),
    path("marks.csv", submissions.marks_csv, name="marks-csv"),
    path("marks.xlsx", submissions.marks_workbook, name="marks-xlsx"),
]

urlpatterns = [
    path("tournaments/<slug:slug>/", include(tournament_patterns)),
    path("join/<str:code>/", joining.join, name="join"),
]
