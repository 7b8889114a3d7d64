from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from nmr.api import endpoint
from nmr.openapi.outline import outline
from nmr.openapi.specification import specification


@endpoint("GET")
def document(request: HttpRequest) -> JsonResponse:
    return JsonResponse(specification())


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "nmr/api.html", {**outline(), "site": request.build_absolute_uri("/").rstrip("/")})
