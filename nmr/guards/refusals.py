"""What a full queue, a full disk and a client past its limit have in common."""

from django.http import HttpResponse


class TryLater(Exception):
    """Nothing was stored. The answer is 429 with Retry-After, and a form keeps what was typed."""

    title: str
    retry_after: int  # seconds

    def answer_with(self, response: HttpResponse) -> HttpResponse:
        response.status_code, response["Retry-After"] = 429, str(self.retry_after)
        return response
