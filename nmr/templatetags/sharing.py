from django import template

from nmr.access import may_delete, visible_to
from nmr.models import Search

register = template.Library()


@register.simple_tag
def is_private(search: Search) -> bool:
    return not visible_to(None)(search)


@register.simple_tag(takes_context=True)
def is_own(context: template.RequestContext, search: Search) -> bool:
    return may_delete(context.request, search)
