"""Structure drawings. Import this lazily: RDKit is slow to load."""

import re
from typing import NamedTuple

from rdkit.Chem.Draw import rdMolDraw2D
from rdkit.Geometry import Point2D

from search_engine.structure import parse_smiles

_STYLE = re.compile(r"style='([^']*)'")
# Darker than RDKit's own, whose sulfur and halogens are hard to read on white.
_COLOURS = {7: (0.1, 0.25, 0.7), 8: (0.75, 0.15, 0.12), 9: (0, 0.5, 0.5), 16: (0.6, 0.47, 0), 17: (0.1, 0.5, 0.2)}


class Drawing(NamedTuple):
    svg: str
    atoms: list[tuple[float, float]]  # where each atom is, in pixels
    bond_length: float


def structure_svg(smiles: str, width: int, height: int, *, number_atoms: bool = False, on_white: bool = False) -> str:
    return draw_structure(smiles, width, height, number_atoms=number_atoms, on_white=on_white).svg


def draw_structure(
    smiles: str, width: int, height: int, *, number_atoms: bool = False, on_white: bool = False
) -> Drawing:
    """An SVG image, transparent unless `on_white`. Atoms are numbered from 0, as `Spectrum.atoms` counts them."""
    drawer = rdMolDraw2D.MolDraw2DSVG(width, height)
    options = drawer.drawOptions()
    options.clearBackground = on_white
    options.addAtomIndices = number_atoms
    options.padding = 0.08 if number_atoms else 0.05  # room for a spot behind an outer atom
    options.updateAtomPalette(_COLOURS)
    options.annotationFontScale = 0.7
    options.fixedBondLength = 40  # an upper limit, or ethane would fill the frame
    molecule = parse_smiles(smiles)
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, molecule)
    drawer.FinishDrawing()
    points = [drawer.GetDrawCoords(atom) for atom in range(molecule.GetNumAtoms())]
    bond = drawer.GetDrawCoords(Point2D(1.5, 0)) - drawer.GetDrawCoords(Point2D(0, 0))  # RDKit's usual length
    atoms = [(round(point.x, 1), round(point.y, 1)) for point in points]
    return Drawing(_STYLE.sub(_as_attributes, drawer.GetDrawingText()), atoms, bond.Length())


def _as_attributes(style: re.Match[str]) -> str:
    """A strict Content-Security-Policy blocks `style`, but not the same properties written as attributes."""
    properties = dict(part.strip().split(":", 1) for part in style[1].split(";") if part.strip())
    return " ".join(f"{name}='{value}'" for name, value in properties.items())
