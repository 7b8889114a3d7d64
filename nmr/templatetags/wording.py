from django import template

from nmr import wording

register = template.Library()
register.filter("advice", wording.advice)
register.filter("fit", wording.fit)
register.filter("narrowing", wording.narrowing)
register.filter("not_used", wording.not_used)
register.filter("pairing", wording.pairing)
register.filter("percentage", wording.percentage)
register.filter("provenance", wording.provenance)
register.filter("treatment", wording.treatment)
