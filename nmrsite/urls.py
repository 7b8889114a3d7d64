from django.contrib import admin
from django.urls import include, path

from nmr.accounts.views import no_shortcut

handler500 = "nmr.guards.middleware.server_error"

urlpatterns = [
    path("admin/r/<path:content_type_id>/<path:object_id>/", no_shortcut),
    path("admin/", admin.site.urls),
    path("", include("nmr.accounts.urls")),
    path("", include("nmr.urls")),
]
