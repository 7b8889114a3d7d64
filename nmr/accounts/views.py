"""The account page: password and API tokens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from nmr.access import libraries_for
from nmr.models import Token


class TokenForm(forms.Form):
    label = forms.CharField(
        label="What will use it", max_length=100, widget=forms.TextInput({"placeholder": "e.g. 400 MHz autosampler"})
    )


class ChangePassword(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "nmr/accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = "Your password is changed."

    def get_form(self, form_class: type[PasswordChangeForm] | None = None) -> PasswordChangeForm:
        form: PasswordChangeForm = super().get_form(form_class)
        # Django's own is a list, which cannot stand in a paragraph.
        form.fields["new_password1"].help_text = "At least 8 characters. Not only digits, a common word or your name."
        form.fields["new_password2"].help_text = ""
        return form


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), ""
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        # Shown in this answer and not after a redirect, which would have to store it.
        secret, form = Token.objects.issue(user, form.cleaned_data["label"]), TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": user.tokens.filter(revoked=None),
        "libraries": libraries_for(user).filter(private=True),
    }
    return render(request, "nmr/accounts/account.html", context)


def no_shortcut(request: HttpRequest, **names: str) -> HttpResponse:
    """In place of the admin's “view on site”, which tells all staff the address of any row, private or not."""
    raise Http404


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    if Token.objects.filter(user=cast(User, request.user), id=token_id).revoke():
        messages.success(request, "The token is revoked.")
    return redirect("account")
