from django.apps import AppConfig


class NmrConfig(AppConfig):
    name = "nmr"
    verbose_name = "NMR"

    def ready(self) -> None:
        import nmr.jobs.clean_up  # noqa: F401 (importing connects the jobs)
