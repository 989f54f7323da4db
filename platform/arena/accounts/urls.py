from django.urls import path

from arena.accounts import views

app_name = "accounts"
urlpatterns = [
    path("account/", views.account, name="account"),
    path("account/email/", views.change_email, name="email"),
    path("account/recovery-code/", views.create_recovery_code, name="recovery_code"),
    path("account/recover/", views.use_recovery_code, name="recover"),
    path("account/delete/", views.delete_own_account, name="delete"),
    path("account/tokens/", views.token_list, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("account/notices/", views.notice_list, name="notices"),
    path("account/invitation/<slug:secret>/", views.open_invitation, name="invitation"),
]
