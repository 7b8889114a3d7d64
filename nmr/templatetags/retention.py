from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def retention_days() -> int | None:
    days: int | None = settings.NMRSITE_RETENTION_DAYS
    return days
