from django.urls import path

from arena.operations import views

app_name = "operations"
urlpatterns = [
    path("healthz", views.health, name="health"),
    path("status/", views.status_page, name="status"),
    path("status/jobs/retry/", views.retry_jobs, name="retry-all"),
    path("status/jobs/<int:job>/retry/", views.retry_jobs, name="retry"),
    path("status/tokens/", views.issue_token, name="issue-token"),
    path("status/tokens/<int:token>/revoke/", views.revoke_token, name="revoke-token"),
]
