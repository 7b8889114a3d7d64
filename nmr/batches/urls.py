from django.urls import path

from nmr.batches import api, views

urlpatterns = [
    path("batches/new", views.new, name="batch_new"),
    path("batches/deleted", views.deleted, name="batch_deleted"),
    path("batches/<uuid:batch_id>", views.batch, name="batch"),
    path("batches/<uuid:batch_id>/export.<slug:extension>", views.export, name="batch_export"),
    path("batches/<uuid:batch_id>/cancel", views.cancel, name="batch_cancel"),
    path("batches/<uuid:batch_id>/delete", views.delete, name="batch_delete"),
    path("api/v1/batches", api.create),
    path("api/v1/batches/<uuid:batch_id>", api.batch),
    path("api/v1/batches/<uuid:batch_id>/cancel", api.cancel),
    path("api/v1/batches/<uuid:batch_id>/export.<slug:extension>", api.export),
]
