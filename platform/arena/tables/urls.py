from django.urls import path

from arena.games.urls import GAME_PATH
from arena.tables.views import finished, seats, starting, table, tries

TABLE_PATH = "tables/<slug:key>/"

app_name = "tables"
urlpatterns = [
    path("play/", starting.new_table, name="new"),
    path("play/now/", starting.play_now, name="play"),
    path(f"{GAME_PATH}play/", starting.play_match_deal, name="match_deal"),
    path(f"{GAME_PATH}try/", tries.try_match_position, name="match_try"),
    path("bots/<str:name>/tables/", starting.allow_tables, name="allow"),
    path("tables/", finished.my_games, name="mine"),
    path(TABLE_PATH, table.table_detail, name="detail"),
    path(f"{TABLE_PATH}waiting/", table.waiting_room, name="waiting"),
    path(f"{TABLE_PATH}join/", seats.join, name="join"),
    path(f"{TABLE_PATH}start/", seats.start, name="start"),
    path(f"{TABLE_PATH}leave/", seats.leave, name="leave"),
    path(f"{TABLE_PATH}again/", starting.play_again, name="again"),
    path(f"{TABLE_PATH}play/", starting.play_table_deal, name="table_deal"),
    path(f"{TABLE_PATH}try/", tries.try_table_position, name="table_try"),
    path(f"{TABLE_PATH}next/", starting.play_next_deal, name="next_deal"),
    path(f"{TABLE_PATH}result/", finished.result, name="result"),
    path(f"{TABLE_PATH}replay/", finished.replay, name="replay"),
    path(f"{TABLE_PATH}story/", finished.replay_payload, name="payload"),
]
