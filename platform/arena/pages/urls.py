from django.urls import path
from django.views.generic import TemplateView

from arena.pages import views

app_name = "pages"
urlpatterns = [
    path("", TemplateView.as_view(template_name="pages/home.html"), name="home"),
    path("rules/", views.rules_page, name="rules"),
    path("guides/<slug:slug>/", views.guide_page, name="guide"),
    path("docs/", views.manual_index, name="manual"),
    path("docs/api-reference/", views.api_reference, name="api-reference"),
    path("docs/files/<path:name>", views.manual_file, name="manual-file"),
    path("docs/<slug:slug>/", views.manual_page, name="manual-page"),
    path("tools/requirements.txt", views.tools_requirements, name="tools-requirements"),
    path("tools/<str:filename>", views.tools_wheel, name="tools-wheel"),
]
