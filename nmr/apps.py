from django.apps import AppConfig


class NmrConfig(AppConfig):
    name = "nmr"
    verbose_name = "NMR"
