"""The ways of saying no."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render


class TryLater(Exception):
    """Nothing was stored. The answer is 429 with Retry-After, and a form keeps what was typed."""

    title: str
    retry_after: int  # seconds

    def answer_with(self, response: HttpResponse) -> HttpResponse:
        response.status_code, response["Retry-After"] = 429, str(self.retry_after)
        return response


def api_error(message: str, status: int, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"error": message}, status=status, headers=headers)


def problem_page(request: HttpRequest, title: str, message: str, status: int) -> HttpResponse:
    return render(request, "nmr/problem.html", {"title": title, "message": message}, status=status)
