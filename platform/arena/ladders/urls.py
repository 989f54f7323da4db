from django.urls import path

from arena.ladders import views

app_name = "ladders"

urlpatterns = [
    path("ladders/", views.ladder_list, name="list"),
    path("ladders/new/", views.new, name="new"),
    path("ladders/<slug:slug>/", views.ladder_detail, name="detail"),
    path("ladders/<slug:slug>/record/", views.record, name="record"),
    path("ladders/<slug:slug>/operate/", views.operate, name="operate"),
    path("ladders/<slug:slug>/enter/", views.enter, name="enter"),
    path("ladders/<slug:slug>/bots/<str:name>/", views.entry_detail, name="entry"),
    path("ladders/<slug:slug>/bots/<str:name>/leave/", views.leave, name="leave"),
]
