from django.urls import path

from nmr.exports import views

urlpatterns = [
    path("searches/<uuid:search_id>/export.<slug:extension>", views.export, name="export"),
    path("searches/<uuid:search_id>/report", views.report, name="report"),
    path("api/v1/searches/<uuid:search_id>/export.<slug:extension>", views.api_export),
]
