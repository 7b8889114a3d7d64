import uuid

import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("seen", models.DateTimeField()),
                ("processes", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="JobRun",
            fields=[
                ("period", models.CharField(max_length=10, primary_key=True, serialize=False)),
                ("started", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="RequestCount",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("count", models.PositiveIntegerField()),
                ("expires", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="StarterLoad",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("loaded", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("maker", models.CharField(blank=True, max_length=64)),
                ("name", models.CharField(max_length=200)),
                ("size", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="batches",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="DeletedLibrary",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "group",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="auth.group"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Library",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("source", models.TextField(blank=True, help_text="Where the data comes from.")),
                ("licence", models.TextField(blank=True, help_text="Shown wherever this library's data is shown.")),
                ("enabled", models.BooleanField(default=True, help_text="Only enabled libraries are searched.")),
                (
                    "private",
                    models.BooleanField(
                        default=False, help_text="Only its group and superusers see a private library."
                    ),
                ),
                ("staging", models.BooleanField(default=False, editable=False)),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("generation", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("edited", models.JSONField(default=list, editable=False)),
                (
                    "group",
                    models.ForeignKey(
                        blank=True,
                        help_text="Choosing a group makes the library private to it.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="libraries",
                        to="auth.group",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "libraries",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Compound",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("record_id", models.CharField(help_text="Unique within the library.", max_length=200)),
                ("name", models.CharField(blank=True, max_length=2000)),
                (
                    "folded_name",
                    models.GeneratedField(
                        db_persist=True,
                        expression=django.db.models.functions.text.Lower(
                            django.db.models.functions.text.Left("name", 600)
                        ),
                        output_field=models.TextField(),
                    ),
                ),
                ("smiles", models.CharField(blank=True, max_length=2000, verbose_name="SMILES")),
                ("source", models.TextField(blank=True, help_text="A citation or address for this record.")),
                ("taxa", models.JSONField(blank=True, default=list, editable=False)),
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
                ("morgan", models.BinaryField(default=b"")),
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
            name="LibraryImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("library_name", models.CharField(max_length=100, verbose_name="library")),
                ("file_name", models.CharField(blank=True, max_length=255, verbose_name="file")),
                ("source", models.TextField(blank=True)),
                ("licence", models.TextField(blank=True)),
                ("private", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("heartbeat", models.DateTimeField(null=True)),
                ("stage", models.CharField(blank=True, max_length=20)),
                ("percent", models.PositiveSmallIntegerField(null=True)),
                ("outcome", models.TextField(blank=True)),
                ("problems", models.TextField(blank=True)),
                (
                    "group",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="auth.group",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "import",
                "ordering": ["-pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ImportPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="nmr.libraryimport"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Search",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("maker", models.CharField(blank=True, max_length=64)),
                ("position", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "priority",
                    models.PositiveSmallIntegerField(choices=[(0, "page"), (1, "API"), (2, "bulk")], default=0),
                ),
                ("cancelled", models.BooleanField(default=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("losses", models.PositiveSmallIntegerField(default=0)),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("lease_expires", models.DateTimeField(null=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("started", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                ("query", models.JSONField()),
                ("label", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("verdict", models.CharField(blank=True, max_length=10)),
                ("answer", models.JSONField(default=dict)),
                ("libraries", models.JSONField(default=list)),
                ("library_ids", models.JSONField(default=list)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="searches",
                        to="nmr.batch",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="searches",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "searches",
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.PositiveSmallIntegerField()),
                ("score", models.DecimalField(decimal_places=4, max_digits=5)),
                ("probability", models.DecimalField(decimal_places=4, max_digits=5)),
                ("snapshot", models.JSONField()),
                (
                    "search",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="nmr.search",
                    ),
                ),
            ],
            options={
                "ordering": ["rank"],
            },
        ),
        migrations.CreateModel(
            name="QueueMessage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("queue", models.CharField(max_length=80)),
                ("hidden_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("receipt", models.UUIDField(null=True, unique=True)),
                ("receive_count", models.PositiveIntegerField(default=0)),
                ("delivered", models.BooleanField(default=False)),
                ("key", models.CharField(blank=True, max_length=200)),
                ("digest", models.CharField(blank=True, max_length=64)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="queue_messages",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "search",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="queue_message", to="nmr.search"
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
                ("predicted", models.BooleanField(default=False, help_text="Predicted, not measured.")),
                ("peaks", models.JSONField()),
                ("doubts", models.TextField(blank=True, editable=False, verbose_name="why suspect")),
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
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(blank=True, help_text="What uses this token.", max_length=100)),
                ("prefix", models.CharField(editable=False, max_length=12, verbose_name="starts with")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("revoked", models.DateTimeField(editable=False, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("content", models.BinaryField()),
                (
                    "search",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="nmr.search"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddIndex(
            model_name="compound",
            index=models.Index(fields=["folded_name", "library"], name="compound_names"),
        ),
        migrations.AddIndex(
            model_name="compound",
            index=models.Index(fields=["formula"], name="compound_formulas"),
        ),
        migrations.AddConstraint(
            model_name="compound",
            constraint=models.UniqueConstraint(fields=("library", "record_id"), name="one_record_id_per_library"),
        ),
        migrations.AddIndex(
            model_name="search",
            index=models.Index(fields=["status", "priority", "created"], name="search_queue"),
        ),
        migrations.AddIndex(
            model_name="search",
            index=models.Index(fields=["finished"], name="search_finished"),
        ),
        migrations.AddIndex(
            model_name="search",
            index=models.Index(
                condition=models.Q(("batch__isnull", False)),
                fields=["batch", "position", "status", "verdict", "cancelled", "library_ids"],
                name="search_in_batch",
            ),
        ),
        migrations.AddIndex(
            model_name="search",
            index=models.Index(
                condition=models.Q(("user__isnull", False)), fields=["user", "created"], name="search_history"
            ),
        ),
        migrations.AddIndex(
            model_name="search",
            index=models.Index(fields=["maker"], name="search_maker"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("search", "rank"), name="one_result_for_each_rank"),
        ),
        migrations.AddIndex(
            model_name="queuemessage",
            index=models.Index(
                condition=models.Q(("delivered", False)), fields=["user", "queue", "id"], name="undelivered"
            ),
        ),
        migrations.AddConstraint(
            model_name="queuemessage",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key__gt", "")), fields=("user", "queue", "key"), name="one_message_for_each_key"
            ),
        ),
        migrations.AddIndex(
            model_name="spectrum",
            index=models.Index(condition=models.Q(("doubts__gt", "")), fields=["compound"], name="suspect_spectra"),
        ),
    ]
