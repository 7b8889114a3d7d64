import pytest
from django.contrib.auth.models import Group, Permission

from nmr.models import Compound, Library
from nmr.searching import run_search, submit
from search_engine.query import Query

SAMPLE = {"name": "ours", "smiles": "CCOC(C)=O", "library": "lab"}


@pytest.fixture
def address(home, starter):
    search = submit(Query(text="14.2 21.0 60.5 76.84 77.16 77.48 171.4"))
    run_search(search.id)
    return f"/searches/{search.id}/add-to-library"


@pytest.fixture
def chemist(client, django_user_model):
    user = django_user_model.objects.create(username="chemist")
    user.user_permissions.add(Permission.objects.get(codename="add_compound"))
    client.force_login(user)
    return user


def test_a_sample_is_previewed_then_stored_once_without_its_solvent(address, chemist, client, find):
    assert address in client.get(address.removesuffix("/add-to-library")).text
    assert "left out as solvent, water or TMS: 76.84, 77.16, 77.48" in client.post(address, SAMPLE | {"add": ""}).text
    assert not Library.objects.filter(name="lab").exists()
    for _ in range(2):
        page = client.post(address, SAMPLE | {"add": "", "checked": SAMPLE["smiles"]}).url
    compound = Compound.objects.get(library__name="lab")
    assert (page, compound.spectra.get().peaks["shifts"]) == (compound.get_absolute_url(), [14.2, 21.0, 60.5, 171.4])
    assert find(14.2, 21.0, 60.5, 171.4, libraries=["lab"]) == [("lab", compound.record_id, "ours")]


def test_adding_needs_the_permission(address, client, django_user_model):
    assert "login" in client.post(address, SAMPLE).url
    client.force_login(django_user_model.objects.create(username="guest"))
    assert client.post(address, SAMPLE).status_code == 403
    assert address not in client.get(address.removesuffix("/add-to-library")).text


def test_ones_own_private_library_is_offered_first_and_anothers_never(address, chemist, client):
    Library.objects.create(name="ours", group=chemist.groups.create(name="a"))
    Library.objects.create(name="theirs", group=Group.objects.create(name="b"))
    assert [name for name, _ in client.get(address).context["form"].fields["library"].choices] == ["lab", "ours"]


def test_a_sample_is_not_made_public_by_default(address, chemist, client):
    client.post(address, SAMPLE | {"add": "", "checked": SAMPLE["smiles"]})
    page = Compound.objects.get(library__name="lab").get_absolute_url()
    assert (client.get(page).status_code, type(client)().get(page).status_code) == (200, 404)
    Library.objects.update(private=False, group=None)
    assert [name for name, _ in client.get(address).context["form"].fields["library"].choices] == ["", "lab"]


def test_adding_does_not_let_one_into_an_existing_group(address, chemist, client):
    Group.objects.create(name="lab")
    client.post(address, SAMPLE | {"add": "", "checked": SAMPLE["smiles"]})
    assert not chemist.groups.exists()
    assert not Library.objects.filter(name="lab").exists()


def test_a_wrong_structure_is_pointed_out(address, chemist, client):
    assert "not a valid structure" in client.post(address, SAMPLE | {"smiles": "C("}).text
    assert "more peaks (4) than carbons (2)" in client.post(address, SAMPLE | {"smiles": "CCO"}).text


@pytest.mark.parametrize(("hosts", "private"), [([], False), (["nmr.example.org"], True)])
def test_own_spectra_loaded_on_a_shared_site_are_private(loadreference, settings, tmp_path, hosts, private):
    settings.NMRSITE_HOSTS = hosts
    (tmp_path / "a.txt").write_text("14.2 21.0 60.5 171.4")
    loadreference(tmp_path / "a.txt", "--smiles", SAMPLE["smiles"])
    assert Library.objects.get(name="lab").private == private
