import gzip
import io
import json
import threading
from datetime import timedelta
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from nmr.models import Compound, ImportPart, Library, LibraryImport, Spectrum
from nmr.references.export import export_lines
from nmr.references.imports import ImportStarter, run_queued
from search_engine.errors import InputError
from search_engine.references import nmrshiftdb2

ADD = "/admin/nmr/libraryimport/add/"


def everything():
    """Every column but keys and the index's bookkeeping, so that a new one cannot be forgotten."""
    ignored = {"id", "library_id", "compound_id", "group_id", "digest", "version", "generation", "edited"}
    tables = [
        Library.objects.values(),
        Library.objects.values("group__name"),
        Compound.objects.order_by("record_id").values(),
        Spectrum.objects.order_by("compound__record_id", "pk").values(),
    ]
    return [[{name: row[name] for name in row.keys() - ignored} for row in table] for table in tables]


def export(path, *options):
    call_command("exportreference", "lab", str(path), *options, stdout=io.StringIO())
    return path


@pytest.mark.parametrize("way", ["lab.jsonl", "lab.jsonl.gz", "admin"])
def test_an_export_loads_back_with_nothing_lost(loadreference, jsonl, ethanol, sd_record, admin_client, tmp_path, way):
    dept = {"kind": "13C", "shifts": [1 / 3], "hydrogens": [[1, 3]], "protonated_only": True, "window": [0, 160]}
    hsqc = {"kind": "HSQC", "shifts": [[1.2, 18.4]], "intensities": [-0.5], "counts": [None], "predicted": True}
    odd = {"id": "ü\u2028/", "name": '“α”\n"x"', "source": "p. 7\r\n", "taxa": ["Coffea"], "spectra": [dept, hsqc]}
    (tmp_path / "own.sd").write_text(sd_record(Spectrum_13C_0="58.3;0.0T;1|18.4;0.0Q;2|"))
    loadreference(
        jsonl(ethanol, odd, name="in.jsonl"), tmp_path / "own.sd", "--library", "lab", "--licence", "Ours\n© 1"
    )
    Compound(library=Library.objects.get(), record_id="no spectra", smiles="C").save()
    Library.objects.update(source="Our archive", private=True, group=Group.objects.create(name="g"), enabled=False)
    before = everything()
    if way == "admin":
        path = tmp_path / "lab.jsonl.gz"
        path.write_bytes(admin_client.get(f"/admin/nmr/library/{Library.objects.get().pk}/export/").getvalue())
    else:
        path = export(tmp_path / way)
    Library.objects.get().delete()
    Group.objects.all().delete()
    assert loadreference(path) == ("lab: 4 added, 0 updated, 0 unchanged, 0 skipped.\n", "")
    assert everything() == before


def test_a_private_export_does_not_join_a_public_library(lab, loadreference, tmp_path):
    Library.objects.update(private=True)
    path = export(tmp_path / "out.jsonl")
    Library.objects.create(name="open")
    with pytest.raises(CommandError, match="are private"):
        loadreference(path, "--library", "open")
    assert not Compound.objects.filter(library__name="open").exists()


def test_an_export_replaces_a_file_only_when_told_to(lab, tmp_path):
    path = tmp_path / "kept.jsonl"
    path.write_text("mine")
    with pytest.raises(CommandError, match="exists"):
        export(path)
    assert path.read_text() == "mine"
    assert len(export(path, "--force").read_text().splitlines()) == 3


def start(client, content, name="ours.jsonl.gz", **fields):
    return client.post(ADD, {"file": SimpleUploadedFile(name, content), **fields})


@pytest.mark.django_db(transaction=True)
def test_an_import_waits_for_its_process_and_reports_bad_records(admin_client, home, ethanol):
    group = Group.objects.create(name="g")
    page = start(admin_client, gzip.compress(f"{json.dumps(ethanol)}\n<b>".encode()), group=group.pk).url
    assert "Waiting to start" in admin_client.get(page).text
    assert not Library.objects.exists()
    run_queued()
    assert "1 added, 0 updated, 0 unchanged, 1 skipped" in admin_client.get(page).text
    assert "ours.jsonl.gz, line 2: skipped" in admin_client.get(page.replace("change/", "report.txt")).text
    assert (Library.objects.get(name="ours").group, ImportPart.objects.count()) == (group, 0)

    page = start(admin_client, b"no records", name="junk.txt").url
    run_queued()
    assert "junk.txt: It holds no usable record" in admin_client.get(page).text
    assert Library.with_staging.count() == 1


@pytest.mark.django_db(transaction=True)
def test_nmrshiftdb2_is_fetched_with_its_licence(admin_client, home, sd_record, tmp_path, monkeypatch):
    (tmp_path / "all.sd").write_text(sd_record(Spectrum_13C_0="58.3;0.0T;1|18.4;0.0Q;2|"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setattr(nmrshiftdb2, "URL", f"http://127.0.0.1:{server.server_port}/all.sd")
        admin_client.post(ADD, {"fetch": "on"})
        run_queued()
    assert Compound.objects.get(library__name="nmrshiftdb2").library.licence == nmrshiftdb2.LICENCE


def test_an_import_whose_process_died_fails(db):
    for name, minutes in (("dead", 10), ("alive", 0)):
        heartbeat = timezone.now() - timedelta(minutes=minutes)
        LibraryImport.objects.create(library_name=name, status="running", heartbeat=heartbeat)
    ImportStarter().step()
    assert dict(LibraryImport.objects.values_list("library_name", "status")) == {"dead": "failed", "alive": "running"}


def test_staff_need_permission_and_cannot_reach_a_private_library(lab, client, django_user_model):
    user = django_user_model.objects.create(username="staff", is_staff=True)
    client.force_login(user)
    download = f"/admin/nmr/library/{lab.pk}/export/"
    assert (start(client, b"x").status_code, client.get(download).status_code) == (403, 403)
    user.user_permissions.set(Permission.objects.all())
    Library.objects.update(private=True)
    assert "Choose another name" in start(client, b"x", library_name="lab").text
    assert (client.get(download).status_code, LibraryImport.objects.count()) == (404, 0)
    Library.objects.update(name="secret")
    for page in ("library/", "compound/", "compound/add/", "spectrum/", "spectrum/add/"):
        text = client.get(f"/admin/nmr/{page}").text
        assert ("secret" in text, "ethanol" in text) == (False, False)
    other = LibraryImport.objects.create(library_name="lab")
    assert client.get(f"/admin/nmr/libraryimport/{other.pk}/report.txt").status_code == 404


def test_a_disabled_library_is_not_searched(lab, admin_client, find):
    Library.objects.create(name="empty")
    admin_client.post("/admin/nmr/library/", {"action": "disable", "_selected_action": lab.pk})
    assert find(18.41, 58.28) == []


def test_suspect_spectra_are_listed_until_they_are_mended(lab, loadreference, jsonl, admin_client):
    def listed():
        found = admin_client.get("/admin/nmr/spectrum/?suspect=yes").context["cl"].result_list
        assert admin_client.get("/admin/nmr/library/").context["cl"].result_list[0].suspect == len(found)
        return {spectrum.compound.record_id: spectrum.doubts for spectrum in found}

    crowded = {"id": "c", "smiles": "CO", "spectra": [{"kind": "13C", "shifts": [18.4, 58.3]}]}
    loadreference(jsonl(crowded, {"id": "d", "spectra": [{"kind": "1H", "shifts": [27.2]}]}))
    assert listed() == {
        "c": "There are more peaks (2) than carbons (1).",
        "d": "A 1H shift of 27.2 ppm is outside -5 to 18 ppm.",
    }
    compound, spectrum = Compound.objects.get(record_id="c"), Spectrum.objects.get(kind="1H")
    compound.smiles, spectrum.peaks = "CCO", {"shifts": [7.2]}
    compound.save()
    spectrum.save()
    assert listed() == {}


def test_an_export_that_a_load_overtakes_does_not_end_as_if_whole(lab, loadreference, jsonl, acetone):
    lines = export_lines(lab)
    next(lines)
    loadreference(jsonl(acetone | {"name": "propanone"}))
    with pytest.raises(InputError, match="changed during the export"):
        list(lines)
