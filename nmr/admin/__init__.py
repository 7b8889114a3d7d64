from django.contrib import admin

from nmr.admin.imports import ImportAdmin
from nmr.admin.people import GroupsAdmin, PeopleAdmin
from nmr.admin.references import CompoundAdmin, LibraryAdmin, SpectrumAdmin
from nmr.admin.tokens import TokenAdmin

__all__ = ["CompoundAdmin", "GroupsAdmin", "ImportAdmin", "LibraryAdmin", "PeopleAdmin", "SpectrumAdmin", "TokenAdmin"]

admin.site.site_header = admin.site.site_title = "nmrsite administration"
admin.site.enable_nav_sidebar = False  # the tables need the width
