from django.urls import include, path, re_path

from nmr import api, candidates, queue_api, views
from nmr.monitoring import views as monitoring
from nmr.results import follow_ups, hit_pages

urlpatterns = [
    path("", views.home, name="home"),
    path("candidates", candidates.candidates, name="candidates"),
    path("searches/<uuid:search_id>", views.results, name="results"),
    path("searches/<uuid:search_id>/again", views.search_again, name="search_again"),
    path("searches/<uuid:search_id>/as-mixture", follow_ups.as_mixture, name="as_mixture"),
    path("searches/<uuid:search_id>/remainder", follow_ups.remainder, name="remainder"),
    path("searches/<uuid:search_id>/upload", views.upload, name="upload"),
    path("searches/<uuid:search_id>/<int:rank>.svg", views.structure, name="structure"),
    path("searches/<uuid:search_id>/hits/<int:rank>", hit_pages.evidence, name="evidence"),
    path("searches/<uuid:search_id>/compare", hit_pages.compare, name="compare"),
    path("searches/<uuid:search_id>/cancel", views.cancel_search, name="cancel"),
    path("status", monitoring.status, name="status"),
    path("status/retry/<handle>", monitoring.retry, name="retry"),
    path("healthz", monitoring.health),
    path("metrics", monitoring.metrics),
    path("api/v1/searches", api.create_search),
    path("api/v1/searches/<uuid:search_id>", api.get_search),
    path("api/v1/queues/<name>/searches", queue_api.put),
    path("api/v1/queues/<name>/receive", queue_api.receive),
    path("api/v1/queues/<name>/receipts/<receipt>", queue_api.delete),
    path("api/v1/searches/<uuid:search_id>/cancel", api.cancel_search),
    path("", include("nmr.exports.urls")),
    path("", include("nmr.batches.urls")),
    path("", include("nmr.openapi.urls")),
    path("", include("nmr.compounds.urls")),
    re_path("^api/", api.not_found),
]
