from django.urls import path

from nmr.openapi import views

urlpatterns = [
    path("docs/api", views.page, name="api_docs"),
    path("api/v1/openapi.json", views.document, name="openapi"),
]
