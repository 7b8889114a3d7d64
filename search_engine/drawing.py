"""Structure drawings. Import this lazily: RDKit is slow to load."""

import re

from rdkit.Chem.Draw import rdMolDraw2D

from search_engine.structure import parse_smiles

_STYLE = re.compile(r"style='([^']*)'")


def structure_svg(smiles: str, width: int, height: int, *, number_atoms: bool = False, on_white: bool = False) -> str:
    """An SVG image, transparent unless `on_white`. Atoms are numbered from 0, as `Spectrum.atoms` counts them."""
    drawer = rdMolDraw2D.MolDraw2DSVG(width, height)
    options = drawer.drawOptions()
    options.clearBackground = on_white
    options.addAtomIndices = number_atoms
    options.annotationFontScale = 0.7
    options.fixedBondLength = 40  # an upper limit, or ethane would fill the frame
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, parse_smiles(smiles))
    drawer.FinishDrawing()
    return _STYLE.sub(_as_attributes, drawer.GetDrawingText())


def _as_attributes(style: re.Match[str]) -> str:
    """A strict Content-Security-Policy blocks `style`, but not the same properties written as attributes."""
    properties = dict(part.strip().split(":", 1) for part in style[1].split(";") if part.strip())
    return " ".join(f"{name}='{value}'" for name, value in properties.items())
