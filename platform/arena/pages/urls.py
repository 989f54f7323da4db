from django.urls import path
from django.views.generic import TemplateView

from arena.pages import markdown_guides, rules_examples

app_name = "pages"
urlpatterns = [
    path("", TemplateView.as_view(template_name="pages/home.html"), name="home"),
    path("rules/", rules_examples.rules, name="rules"),
    path("guides/<slug:slug>/", markdown_guides.guide, name="guide"),
]
