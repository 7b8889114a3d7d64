from django import template

from nmr.exports.provenance import provenance
from nmr.results import wording

register = template.Library()
register.filter("advice", wording.advice)
register.filter("basis", wording.basis)
register.filter("compound_name", wording.compound_name)
register.filter("fit", wording.fit)
register.filter("narrowing", wording.narrowing)
register.filter("not_used", wording.not_used)
register.filter("percentage", wording.percentage)
register.filter("ppm", wording.ppm)
register.filter("provenance", wording.provenance)
register.filter("reference", wording.reference)
register.filter("result_provenance", lambda reply: provenance(reply).items())
register.filter("subscripted", wording.subscripted)
register.filter("treatment", wording.treatment)
