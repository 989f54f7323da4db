from django.urls import path
from django.views.generic import TemplateView

from arena.pages import views

app_name = "pages"
urlpatterns = [
    path("", TemplateView.as_view(template_name="pages/home.html"), name="home"),
    path("rules/", views.rules_page, name="rules"),
    path("guides/<slug:slug>/", views.guide_page, name="guide"),
]
