import pytest
from django.contrib.auth.models import Permission

from nmr.models import Compound, Library, Spectrum

ETHANOL = (18.41, 58.28)


@pytest.fixture
def change(admin_client, lab):
    """Send ethanol's page back as a browser would, with some fields changed. Gives the page if it is refused."""

    def post(**changes):
        address = f"/admin/nmr/compound/{lab.compounds.get(record_id='a').pk}/change/"
        context = admin_client.get(address).context
        spectra = context["inline_admin_formsets"][0].formset
        fields = [field for form in (context["adminform"].form, spectra.management_form, *spectra) for field in form]
        data = {field.html_name: field.value() for field in fields if field.value() not in (None, False)}
        data |= {name.replace("spectrum_", "spectra-0-"): value for name, value in changes.items()}
        response = admin_client.post(address, data)
        return None if response.status_code == 302 else response.text

    return post


def stored():
    return Spectrum.objects.get(compound__record_id="a").to_engine()


def test_an_edit_of_one_field_keeps_the_assignments(change):
    assert change(spectrum_solvent="C6D6") is None
    assert (stored().solvent, stored().hydrogens, stored().atoms) == ("C6D6", [3, 2], [[0], [1]])


def test_edited_peaks_are_in_the_next_search(change, find):
    assert find(*ETHANOL)
    assert change(spectrum_peaks="12.5 CH3 atoms=0\r\n66.5 CH2 atoms=1") is None
    assert (find(*ETHANOL), find(12.5, 66.5)) == ([], [("lab", "a", "ethanol")])


def test_a_spectrum_deleted_on_its_compounds_page_is_not_found(change, find):
    assert change(spectrum_DELETE="on") is None
    assert find(*ETHANOL) == []


def test_assignments_follow_a_rewritten_smiles(change):
    assert change(smiles="OCC") is None
    assert stored().atoms == [[2], [1]]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"smiles": "C("}, "not a valid structure"),
        ({"smiles": "c1ccccc1"}, "numbers its atoms differently"),
        ({"smiles": ""}, "there is no SMILES"),
        ({"record_id": "b"}, "already exists"),
        ({"spectrum_peaks": "1841"}, "outside the range"),
        ({"spectrum_peaks": "18.41 atoms=9"}, "no atom 9"),
        ({"spectrum_kind": "1H"}, "outside the range"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(change, changes, cause):
    before = stored()
    assert cause in change(**changes)
    assert stored() == before


def test_a_compound_can_be_added_with_its_spectrum(admin_client, lab, find):
    compound = {"library": lab.pk, "record_id": "c", "name": "acetic acid", "smiles": "CC(=O)O"}
    spectra = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 0, "0-kind": "13C", "0-peaks": "20.81 atoms=0, 175.99"}
    admin_client.post("/admin/nmr/compound/add/", compound | {f"spectra-{name}": spectra[name] for name in spectra})
    assert find(20.81, 175.99) == [("lab", "c", "acetic acid")]
    assert Compound.objects.get(record_id="c").formula == "C2H4O2"


@pytest.mark.parametrize("model", [Compound, Spectrum])
def test_rows_deleted_in_bulk_are_not_found(admin_client, lab, find, model):
    assert find(*ETHANOL)
    action = {"action": "delete_selected", "post": "yes", "_selected_action": model.objects.order_by("pk")[0].pk}
    admin_client.post(f"/admin/nmr/{model._meta.model_name}/", action)
    assert find(*ETHANOL) == []


def test_deleting_a_library_removes_its_index(admin_client, lab, home, django_capture_on_commit_callbacks):
    assert "Compounds, with their spectra: 2" in admin_client.get(f"/admin/nmr/library/{lab.pk}/delete/").text
    with django_capture_on_commit_callbacks(execute=True):
        admin_client.post("/admin/nmr/library/", {"action": "delete_selected", "post": "y", "_selected_action": lab.pk})
    assert (Library.objects.count(), Spectrum.objects.count(), list((home / "index").iterdir())) == (0, 0, [])


def test_compounds_are_found_by_each_identifier_in_any_case(admin_client, lab):
    def found(term):
        return [each.name for each in admin_client.get("/admin/nmr/compound/", {"q": term}).context["cl"].result_list]

    for term in ("THANO", "c2h6o", "lfqsc", "LFQSCWFLJHTTHZ-UHFFFAOYSA-N", "eth nol", '"ethanol"'):
        assert found(term) == ["ethanol"], term
    assert found("B") == ["acetone"]
    assert found("%") == found("ethanol acetone") == found("C99999999999999999999") == []


@pytest.mark.parametrize("model", ["library", "compound", "spectrum"])
def test_lists_search_and_hide_an_unfinished_load(admin_client, lab, model):
    def found():
        term = "lab" if model == "library" else "C2H6O"
        return admin_client.get(f"/admin/nmr/{model}/", {"q": term}).context["cl"].result_count

    assert admin_client.get(f"/admin/nmr/{model}/add/").status_code == 200
    assert found() == 1
    Library.objects.update(staging=True)
    assert found() == 0


def test_spectra_are_found_by_their_compound_or_solvent(admin_client, lab):
    def found(term):
        page = admin_client.get("/admin/nmr/spectrum/", {"q": term})
        return [each.compound.name for each in page.context["cl"].result_list]

    for term in ("THANO", "c2h6o", "lfqsc", "cdcl", "eth CDCl3"):
        assert found(term) == ["ethanol"], term
    assert found("%") == found("acetone CDCl3") == []


def test_deleting_a_library_needs_leave_to_delete_its_spectra(client, lab, django_user_model):
    user = django_user_model.objects.create_user("keeper", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=["delete_library", "delete_compound"]))
    client.force_login(user)
    assert client.get(f"/admin/nmr/library/{lab.pk}/delete/").context["perms_lacking"] == {"spectra"}
