from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ field.as_field_group }}` come out in the site's design."""

    form_template_name = "common/form.html"
    field_template_name = "common/field.html"
