from django.contrib.auth import views as auth
from django.urls import path

from nmr.accounts import history, views

urlpatterns = [
    path("accounts/login", auth.LoginView.as_view(template_name="nmr/accounts/login.html"), name="login"),
    path("accounts/logout", auth.LogoutView.as_view(next_page="home"), name="logout"),
    path("accounts/password", views.ChangePassword.as_view(), name="password_change"),
    path("accounts/", views.account, name="account"),
    path("accounts/tokens/<int:token_id>/revoke", views.revoke_token, name="revoke_token"),
    path("history", history.history, name="history"),
    path("searches/<uuid:search_id>/delete", history.delete_search, name="delete_search"),
]
