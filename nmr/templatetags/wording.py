from django import template

from nmr import wording

register = template.Library()
register.filter("advice", wording.advice)
register.filter("fit", wording.fit)
register.filter("narrowing", wording.narrowing)
register.filter("pairing", wording.pairing)
register.filter("percentage", wording.percentage)
