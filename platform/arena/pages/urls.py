from django.urls import path
from django.views.generic import TemplateView

from arena.pages import guide_pages

app_name = "pages"
urlpatterns = [
    path("", TemplateView.as_view(template_name="pages/home.html"), name="home"),
    path("guides/<slug:slug>/", guide_pages.guide, name="guide"),
]
