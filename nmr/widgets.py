"""Form fields for structures, which a chemist can type as SMILES or draw."""

from typing import Any

from django import forms
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString


class _Drawable(forms.Widget):
    def render(self, *arguments: Any, **options: Any) -> SafeString:
        # A browser runs a module once, however many fields name it.
        markup = '<structure-field>{}</structure-field><script src="{}" type="module"></script>'
        return format_html(markup, super().render(*arguments, **options), static("nmr/structure-field.js"))


class StructureInput(_Drawable, forms.TextInput):
    """One structure. The editor opens with what is in the field."""


class StructureList(_Drawable, forms.Textarea):
    """One structure a line. Each drawing adds a line."""
