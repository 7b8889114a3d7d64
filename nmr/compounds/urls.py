from django.urls import path

from nmr.compounds import adding, api, views

urlpatterns = [
    path("compounds", views.compounds, name="compounds"),
    path("compounds/record", views.compound, name="compound"),
    path("compounds/structure.svg", views.structure, name="compound_structure"),
    path("searches/<uuid:search_id>/add-to-library", adding.add_to_library, name="add_to_library"),
    path("api/v1/compounds", api.list_compounds),
    path("api/v1/compounds/record", api.get_compound),
]
