from django.urls import path

from arena.accounts import views

app_name = "accounts"
urlpatterns = [
    path("account/", views.account, name="account"),
    path("account/email/", views.email, name="email"),
    path("account/recovery-code/", views.recovery_code, name="recovery_code"),
    path("account/recover/", views.recover, name="recover"),
    path("account/delete/", views.delete, name="delete"),
    path("account/tokens/", views.token_list, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("account/notices/", views.notices, name="notices"),
    path("account/invitation/<slug:secret>/", views.invitation, name="invitation"),
]
