"""From the chosen set to an answer."""

import math
from collections.abc import Sequence

import numpy as np

from search_engine.answer import SURE, Alternative, Answer, Component, Evidence, Verdict, quantized
from search_engine.impurities import Impurities
from search_engine.index.segment import SOLVENT_CODES, Label
from search_engine.mixture.choosing import MAX_COMPONENTS, Chooser, Option
from search_engine.mixture.fitting import Fit
from search_engine.mixture.peaks import Peaks, mixture_peaks
from search_engine.mixture.remainder import remainder
from search_engine.mixture.weighing import Weighed, weigh
from search_engine.query import Filters, Query
from search_engine.scoring.parameters import Parameters
from search_engine.scoring.shortlist import Source

FAINTEST = 0.05  # the lowest probability at which a component is named
CLOSE = 5.0  # nats within which a rival is listed
MAX_ALTERNATIVES = 5
TALLEST = 10  # peaks, of which three left unexplained point to a main component


def name_components(
    query: Query, sources: Sequence[Source], parameters: Parameters, impurities: Impurities | None
) -> Answer:
    peaks = mixture_peaks(query.spectra)
    chooser = Chooser(peaks, sources, parameters)
    weighed = sorted((each for each in weigh(chooser) if each.probability >= FAINTEST), key=_surest_first)
    fits = [each.fit for each in weighed]
    components = [_component(rank, each, fits, peaks, sources) for rank, each in enumerate(weighed, 1)]
    explained = {peak for fit in fits for peak in _supporting(fit)}
    rest = remainder(peaks, explained, components, impurities)
    verdict: Verdict = "none" if not fits else "match" if weighed[0].probability >= SURE else "possible"
    notes, aside = _notes(query, chooser, len(fits)), peaks.set_aside + rest.set_aside
    if fits and _tall_peaks_are_left(peaks, rest.unexplained):
        notes.append("Several of the tallest peaks are unexplained, so a main component may be missing.")
    return Answer(
        verdict,
        query.spectra,
        list(components),
        aside,
        notes,
        components=components,
        unexplained=rest.unexplained,
        remainder=rest.spectrum,
        impurities=rest.impurities,
    )


def _tall_peaks_are_left(peaks: Peaks, unexplained: Sequence[object]) -> bool:
    if not peaks.has_intensities:
        return False
    tallest = np.argsort(-peaks.log_intensity)[: min(TALLEST, len(peaks) // 2)]
    return sum(peaks.positions([peak])[0] in unexplained for peak in tallest.tolist()) >= 3


def _surest_first(each: Weighed) -> tuple[float, float, float, int]:
    """Among equally sure components, the most abundant leads."""
    return -round(each.probability, 4), -np.nan_to_num(each.fit.amount), -round(each.gain, 4), each.fit.identity


def _supporting(fit: Fit) -> list[int]:
    return sorted({*fit.peaks, *(peak for peak, _ in fit.shared)})


def _label(fit: Fit, sources: Sequence[Source]) -> Label:
    return sources[fit.source].sieve.segment.compounds.label(fit.record)


def _component(rank: int, weighed: Weighed, fits: list[Fit], peaks: Peaks, sources: Sequence[Source]) -> Component:
    fit, label, supporting = weighed.fit, _label(weighed.fit, sources), _supporting(weighed.fit)
    others = {peak for other in fits if other is not fit for peak in _supporting(other)}
    evidence = _evidence(weighed, peaks, sources)
    amounts = [each.amount for each in fits]
    close = [rival for rival in weighed.rivals if rival.gain > weighed.gain - CLOSE][:MAX_ALTERNATIVES]
    return Component(
        rank=rank,
        score=quantized(len(evidence.pairs) / (len(evidence.pairs) + len(fit.lost))),
        probability=quantized(weighed.probability),
        library=evidence.library,
        id=label.id,
        name=label.name,
        smiles=label.smiles,
        inchikey=label.inchikey,
        formula=label.formula,
        mass=label.mass,
        predicted=evidence.predicted,
        evidence=[evidence],
        supporting=peaks.positions(supporting),
        unique=peaks.positions(peak for peak in supporting if peak not in others),
        alternatives=[_alternative(rival, weighed, sources) for rival in close],
        rough_amount=None if math.isnan(fit.amount) else float(f"{fit.amount / np.nansum(amounts):.2g}"),
    )


def _evidence(weighed: Weighed, peaks: Peaks, sources: Sequence[Source]) -> Evidence:
    fit, shifts, source = weighed.fit, peaks.observed.source.shifts, sources[weighed.fit.source]
    shelf, offset = source.sieve.segment.shelves["13C"], fit.offset + peaks.observed.referencing
    partners = [*zip(fit.peaks, fit.shifts, strict=True), *fit.shared]
    pairs = [(shifts[peak], line) for peak, line in partners]
    theirs: list[tuple[float, ...]] = [() if math.isnan(proton) else (proton,) for proton in fit.protons]
    ours = [peaks.observed.source.lines[peak].protons for peak, _ in partners]
    return Evidence(
        nucleus="13C",
        library=source.library,
        id=_label(fit, sources).id,
        solvent=SOLVENT_CODES[shelf.solvent.item(fit.row)],
        predicted=shelf.predicted.item(fit.row),
        log_likelihood_ratio=round(weighed.gain, 2),
        offset=round(offset, 3),
        mean_deviation=round(sum(abs(shift - line - offset) for shift, line in pairs) / len(pairs), 3),
        pairs=pairs,
        unpaired_query=[],
        unpaired_reference=list(fit.lost),
        query_protons=ours if theirs else None,
        reference_protons=theirs if any(theirs) else None,
    )


def _alternative(rival: Option, weighed: Weighed, sources: Sequence[Source]) -> Alternative:
    label, probability = _label(rival.fit, sources), weighed.probability * math.exp(min(rival.gain - weighed.gain, 0))
    source = sources[rival.fit.source]
    predicted = source.sieve.segment.shelves["13C"].predicted.item(rival.fit.row)
    capped = quantized(min(probability, 1 - weighed.probability))
    return Alternative(capped, source.library, label.id, label.name, label.smiles, label.inchikey, predicted)


def _notes(query: Query, chooser: Chooser, found: int) -> list[str]:
    kinds, notes = [spectrum.kind for spectrum in query.spectra], []
    if not chooser.pool.library_size:
        notes.append(
            f"No reference has this kind of spectrum{' and passes the filters' * (query.filters != Filters())}."
        )
    if found == MAX_COMPONENTS:
        notes.append(f"One search names at most {MAX_COMPONENTS} components. Search the remainder for more.")
    if "1H" in kinds:
        notes.append("The 1H spectrum was not used: mixture mode works from 13C and HSQC.")
    if "13C" in kinds and "HSQC" in kinds:
        notes.append("The HSQC gave only carbon types. To match its cross peaks, search it by itself.")
    elif kinds.count("HSQC") > 1:
        notes.append("Only the HSQC with the most peaks was used.")
    for source, offset in zip(chooser.pool.sources, chooser.pool.referencing, strict=True):
        if offset:
            apart = f"{abs(offset):.1f} ppm {'above' if offset > 0 else 'below'}"
            notes.append(f"Your 13C axis lies about {apart} that of {source.library}. The search allows for this.")
    return list(dict.fromkeys(notes))
