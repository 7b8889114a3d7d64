import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Library",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("source", models.TextField(blank=True, help_text="Where the data comes from.")),
                ("licence", models.TextField(blank=True, help_text="Shown wherever this library's data is shown.")),
                ("enabled", models.BooleanField(default=True, help_text="Only enabled libraries are searched.")),
                ("staging", models.BooleanField(default=False, editable=False)),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("generation", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("edited", models.JSONField(default=list, editable=False)),
            ],
            options={
                "verbose_name_plural": "libraries",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="StarterLoad",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("loaded", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Compound",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("record_id", models.CharField(help_text="Unique within the library.", max_length=200)),
                ("name", models.CharField(blank=True, max_length=2000)),
                ("smiles", models.CharField(blank=True, max_length=2000, verbose_name="SMILES")),
                ("source", models.TextField(blank=True, help_text="A citation or address for this record.")),
                ("digest", models.CharField(blank=True, db_index=True, editable=False, max_length=32)),
                (
                    "inchikey",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=27, verbose_name="InChIKey"),
                ),
                ("formula", models.CharField(blank=True, editable=False, max_length=200)),
                ("mass", models.FloatField(editable=False, null=True)),
                ("carbons", models.PositiveIntegerField(default=0, editable=False)),
                ("carbon_sites", models.PositiveIntegerField(default=0, editable=False)),
                ("protons", models.PositiveIntegerField(default=0, editable=False)),
                ("proton_sites", models.PositiveIntegerField(default=0, editable=False)),
                ("exchangeable_sites", models.PositiveIntegerField(default=0, editable=False)),
                ("fingerprint", models.BinaryField(default=b"")),
                (
                    "library",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="compounds",
                        to="nmr.library",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Spectrum",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("13C", "13C"), ("1H", "1H"), ("HSQC", "HSQC")], max_length=4)),
                ("solvent", models.CharField(blank=True, max_length=200)),
                ("predicted", models.BooleanField(default=False, help_text="Calculated, not measured.")),
                ("peaks", models.JSONField()),
                (
                    "compound",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="spectra", to="nmr.compound"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "spectra",
            },
        ),
        migrations.AddConstraint(
            model_name="compound",
            constraint=models.UniqueConstraint(fields=("library", "record_id"), name="one_record_id_per_library"),
        ),
    ]
