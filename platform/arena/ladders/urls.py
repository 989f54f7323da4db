from django.urls import path

from arena.ladders import views

app_name = "ladders"

urlpatterns = [
    path("ladders/", views.ladder_list, name="list"),
    path("ladders/new/", views.create_ladder, name="new"),
    path("ladders/<slug:slug>/", views.ladder_detail, name="detail"),
    path("ladders/<slug:slug>/record/", views.audit_log, name="audit-log"),
    path("ladders/<slug:slug>/operate/", views.manage_ladder, name="manage"),
    path("ladders/<slug:slug>/enter/", views.enter_ladder, name="enter"),
    path("ladders/<slug:slug>/bots/<str:name>/", views.entry_detail, name="entry"),
    path("ladders/<slug:slug>/bots/<str:name>/leave/", views.leave_ladder, name="leave"),
]
