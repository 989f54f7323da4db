from django.urls import URLPattern, URLResolver, include, path

from arena.bots.views import bot_settings, lists, upload_form, version_detail, version_files

version_patterns = [
    path("progress/", version_detail.version_progress, name="progress"),
    path("play/", version_detail.make_live, name="make_live"),
    path("checks/<int:pk>/again/", version_detail.retry_check, name="retry_check"),
    path("delete-files/", version_files.delete_files, name="delete_files"),
    path("delete-earlier-files/", version_files.delete_earlier_files, name="delete_earlier_files"),
    path("source.zip", version_detail.download_source, name="source"),
]

bot_patterns: list[URLPattern | URLResolver] = [
    path("upload/", upload_form.upload_new_version, name="upload"),
    path("settings/", bot_settings.edit_settings, name="settings"),
    path("retire/", bot_settings.set_retired, {"retired": True}, name="retire"),
    path("bring-back/", bot_settings.set_retired, {"retired": False}, name="bring_back"),
    path("invite/", bot_settings.invite_owner, name="invite"),
    path("accept/", bot_settings.accept_invitation, name="accept"),
    path("owners/<str:username>/remove/", bot_settings.remove_owner, name="remove_owner"),
    path("versions/", lists.version_list, name="versions"),
    path("versions/<int:number>/", include(version_patterns)),
]

# `arena.urls` adds the pages of a bot and of a version, and puts all of these in one namespace.
urlpatterns: list[URLPattern | URLResolver] = [
    path("bots/", lists.bot_list, name="list"),
    path("bots/new/", upload_form.upload_new_bot, name="new"),
    path("bots/mine/", lists.own_bot_list, name="mine"),
    path("bots/<str:name>/", include(bot_patterns)),
    path("starters/<slug:language>.zip", upload_form.download_starter, name="starter"),
]
