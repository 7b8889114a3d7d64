from django import template

from nmr.results import mixture_plots, mixture_wording
from search_engine.scoring.observation import FOR_MIXTURES, MAX_LINES

register = template.Library()
register.filter("amount", mixture_wording.amount)
register.filter("component_tone", mixture_plots.tone)
register.filter("fits_one_compound", lambda peaks: len(peaks) <= MAX_LINES)
register.filter("has_amounts", mixture_wording.has_amounts)
register.filter("impurity_lines", mixture_wording.impurities)
register.filter("mixture_heading", mixture_wording.heading)
register.filter("mixture_plot", mixture_plots.mixture_plot)
register.filter("points_to_mixture", lambda error: error.endswith(FOR_MIXTURES))
register.filter("positions", mixture_wording.positions)
register.filter("shared_peaks", mixture_wording.shared_peaks)
