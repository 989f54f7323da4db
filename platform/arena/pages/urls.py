from django.urls import path
from django.views.generic import TemplateView

from arena.pages import guide_pages, rules

app_name = "pages"
urlpatterns = [
    path("", TemplateView.as_view(template_name="pages/home.html"), name="home"),
    path("rules/", rules.rules, name="rules"),
    path("guides/<slug:slug>/", guide_pages.guide, name="guide"),
]
