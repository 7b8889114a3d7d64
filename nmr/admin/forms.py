"""Validation of references. Every process imports the admin, so RDKit is imported only where it is used."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from nmr.models import Compound, Spectrum
from search_engine import spectrum as engine
from search_engine.errors import InputError
from search_engine.references.peak_text import read_peaks, write_peaks
from search_engine.references.text import stated_solvent

PEAKS_HELP = (
    "One peak a line, in ppm. 13C: “27.9 CH3 x2 atoms=0,4”. 1H: “3.39 6H atoms=0,4”. HSQC: “3.39 27.9 CH3”. "
    "Only the shifts are required. Atoms are numbered as in the drawing; a proton names the atom that carries it."
)


class CompoundForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_smiles(self) -> str:
        from search_engine.structure import parse_smiles

        smiles: str = self.cleaned_data["smiles"]
        try:
            if smiles:
                parse_smiles(smiles)
        except InputError as error:
            raise ValidationError(str(error)) from error
        return smiles


class PeaksField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 10, "cols": 60, "spellcheck": "false"})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")  # or every save would count as a change


class SpectrumForm(forms.ModelForm):  # type: ignore[type-arg]
    """On a page of its own, or inside its compound's page."""

    peaks = PeaksField(help_text=PEAKS_HELP, max_length=500_000)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.stored: engine.Spectrum | None = self.instance.to_engine() if self.instance.pk else None
        self.renumbered = False
        if self.stored:
            self.initial["peaks"] = write_peaks(self.stored)

    def has_changed(self) -> bool:
        return self.renumbered or super().has_changed()

    def clean_solvent(self) -> str:
        return stated_solvent(self.cleaned_data["solvent"]) or ""

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "kind" in data and "peaks" in data:
            try:
                spectrum = read_peaks(data["peaks"], data["kind"])
                if data.get("compound"):
                    spectrum = self._fit_structure(spectrum, data["compound"].smiles)
                data["peaks"] = Spectrum.from_engine(spectrum).peaks
            except InputError as error:
                self.add_error("peaks", str(error))
        return data

    def _fit_structure(self, spectrum: engine.Spectrum, smiles: str) -> engine.Spectrum:
        """Check the assignments. Those that were not retyped follow their atoms into a changed structure."""
        from search_engine.references.assignments import check_assignments
        from search_engine.references.renumbering import follow_atoms
        from search_engine.structure import parse_smiles

        molecule = parse_smiles(smiles) if smiles else None
        if molecule and self.stored and self.stored.atoms == spectrum.atoms:
            before = Compound.objects.get(spectra=self.instance.pk).smiles
            if before and before != smiles:
                spectrum = follow_atoms(spectrum, parse_smiles(before), molecule)
                self.renumbered = spectrum.atoms != self.stored.atoms
        check_assignments(spectrum, molecule)
        return spectrum
