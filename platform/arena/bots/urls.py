from django.urls import URLPattern, URLResolver, include, path

from arena.bots.views import bot_settings, lists, upload_form, version_detail

of_a_version = [
    path("", version_detail.version_page, name="version"),
    path("progress/", version_detail.progress, name="progress"),
    path("notes/", version_detail.notes, name="notes"),
    path("play/", version_detail.play, name="play"),
    path("checks/<int:pk>/again/", version_detail.check_again, name="check_again"),
    path("source.zip", version_detail.source, name="source"),
]

of_a_bot: list[URLPattern | URLResolver] = [
    path("upload/", upload_form.new_version, name="upload"),
    path("settings/", bot_settings.settings, name="settings"),
    path("retire/", bot_settings.retire, {"retired": True}, name="retire"),
    path("bring-back/", bot_settings.retire, {"retired": False}, name="bring_back"),
    path("invite/", bot_settings.invite, name="invite"),
    path("accept/", bot_settings.accept, name="accept"),
    path("owners/<str:username>/remove/", bot_settings.remove_owner, name="remove_owner"),
    path("versions/", lists.version_list, name="versions"),
    path("versions/<int:number>/", include(of_a_version)),
]

# `arena.urls` adds the bot's own page, `bots:detail`, and puts all of these in one namespace.
urlpatterns: list[URLPattern | URLResolver] = [
    path("bots/", lists.bot_list, name="list"),
    path("bots/new/", upload_form.new_bot, name="new"),
    path("bots/mine/", lists.mine, name="mine"),
    path("bots/<str:name>/", include(of_a_bot)),
    path("starters/<slug:language>.zip", upload_form.starter, name="starter"),
]
