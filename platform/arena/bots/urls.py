from django.urls import URLPattern, URLResolver, include, path

from arena.bots.views import browsing, owning, uploading, watching

of_a_version = [
    path("", watching.version_page, name="version"),
    path("progress/", watching.progress, name="progress"),
    path("notes/", watching.notes, name="notes"),
    path("play/", watching.play, name="play"),
    path("checks/<int:pk>/again/", watching.check_again, name="check_again"),
    path("source.zip", watching.source, name="source"),
]

of_a_bot: list[URLPattern | URLResolver] = [
    path("upload/", uploading.new_version, name="upload"),
    path("settings/", owning.settings, name="settings"),
    path("retire/", owning.retire, {"retired": True}, name="retire"),
    path("bring-back/", owning.retire, {"retired": False}, name="bring_back"),
    path("invite/", owning.invite, name="invite"),
    path("accept/", owning.accept, name="accept"),
    path("owners/<str:username>/remove/", owning.remove_owner, name="remove_owner"),
    path("versions/", browsing.version_list, name="versions"),
    path("versions/<int:number>/", include(of_a_version)),
]

# `arena.urls` adds the bot's own page, `bots:detail`, and puts all of these in one namespace.
urlpatterns: list[URLPattern | URLResolver] = [
    path("bots/", browsing.bot_list, name="list"),
    path("bots/new/", uploading.new_bot, name="new"),
    path("bots/mine/", browsing.mine, name="mine"),
    path("bots/<str:name>/", include(of_a_bot)),
    path("starters/<slug:language>.zip", uploading.starter, name="starter"),
]
