from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("nmr", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="compound",
            name="compound_names",
        ),
        migrations.RemoveIndex(
            model_name="search",
            name="search_history",
        ),
        migrations.AddField(
            model_name="search",
            name="size",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="compound",
            index=models.Index(fields=["folded_name", "library", "id"], name="compound_names"),
        ),
        migrations.AddIndex(
            model_name="search",
            index=models.Index(
                condition=models.Q(("user__isnull", False)), fields=["user", "created", "batch"], name="search_history"
            ),
        ),
        migrations.AddIndex(
            model_name="search",
            index=models.Index(
                condition=models.Q(("user__isnull", True)), fields=["user", "size"], name="search_anonymous"
            ),
        ),
        migrations.AddIndex(
            model_name="spectrum",
            index=models.Index(
                condition=models.Q(("solvent__gt", "")), fields=["solvent", "id"], name="spectrum_solvents"
            ),
        ),
    ]
