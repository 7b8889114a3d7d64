"""Safe defaults for one machine. The environment variables are listed in docs/operating.md."""

import os
from pathlib import Path

from nmrsite.deployment import broker_url, database_from_url, shared_secret_key
from nmrsite.environment import is_set, switch, whole_number
from nmrsite.home import open_home, private_file, secret_key
from search_engine.limits import MAX_FILES, MAX_UPLOAD_BYTES

NMRSITE_HOME = open_home()
NMRSITE_WORKERS = whole_number("NMRSITE_WORKERS", min(os.cpu_count() or 1, 4))
NMRSITE_DISPATCH = os.environ.get("NMRSITE_DISPATCH") or "zeromq"
if NMRSITE_DISPATCH not in ("zeromq", "celery"):
    raise SystemExit(f"NMRSITE_DISPATCH must be “zeromq” or “celery”, not “{NMRSITE_DISPATCH}”.")
NMRSITE_BROKER_URL = broker_url() if NMRSITE_DISPATCH == "celery" else ""
NMRSITE_LEASE_SECONDS = whole_number("NMRSITE_LEASE_SECONDS", 30)
NMRSITE_DEADLINE_SECONDS = whole_number("NMRSITE_DEADLINE_SECONDS", 300)
NMRSITE_MAX_ATTEMPTS = whole_number("NMRSITE_MAX_ATTEMPTS", 3)
NMRSITE_MEMORY_MB = whole_number("NMRSITE_MEMORY_MB", 4096)
NMRSITE_MAX_QUEUED = whole_number("NMRSITE_MAX_QUEUED", 10_000)
NMRSITE_MAX_WAITING = whole_number("NMRSITE_MAX_WAITING", 64)
# Searches are kept for ever unless this is set.
NMRSITE_RETENTION_DAYS = whole_number("NMRSITE_RETENTION_DAYS", 1) if is_set("NMRSITE_RETENTION_DAYS") else None
NMRSITE_STARTER = (os.environ.get("NMRSITE_STARTER") or "solvents predicted").replace(",", " ").split()
if not NMRSITE_STARTER or not {"solvents", "predicted"}.issuperset(NMRSITE_STARTER):
    raise SystemExit("NMRSITE_STARTER must be “solvents”, “predicted” or both.")
NMRSITE_METRICS_TOKEN = os.environ.get("NMRSITE_METRICS_TOKEN", "")
NMRSITE_REQUIRE_LOGIN = switch("NMRSITE_REQUIRE_LOGIN")
NMRSITE_RATE_LIMIT = whole_number("NMRSITE_RATE_LIMIT", 1200)  # submissions a minute from one client
NMRSITE_LOCAL_RATE_LIMIT = whole_number("NMRSITE_RATE_LIMIT", 60_000)  # this machine's own scripts get more
NMRSITE_CLIENT_SECONDS = whole_number("NMRSITE_CLIENT_SECONDS", 20)  # a minute, of a web process's time
NMRSITE_DAILY_UPLOAD_MB = whole_number("NMRSITE_DAILY_UPLOAD_MB", 2000)  # from one address, without an account
NMRSITE_PROXIES = whole_number("NMRSITE_PROXIES", int(switch("NMRSITE_HTTPS")), least=0)  # HTTPS needs a proxy

# A wheel carries static/ and data/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_SHIPPED = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parent
DATA_DIR = _SHIPPED / "data"

SECRET_KEY = shared_secret_key() or secret_key(NMRSITE_HOME)
DEBUG = os.environ.get("NMRSITE_DEBUG") == "1"
NMRSITE_HOSTS = os.environ.get("NMRSITE_HOSTS", "").replace(",", " ").split()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NMRSITE_HOSTS]
# For all stored searches without an account. On a site for this machine only, those are its owner's.
NMRSITE_ANONYMOUS_MB = (
    whole_number("NMRSITE_ANONYMOUS_MB", 20_000) if NMRSITE_HOSTS or is_set("NMRSITE_ANONYMOUS_MB") else None
)
if switch("NMRSITE_HTTPS"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]  # a load balancer asks without the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These two ask for HTTPS on every subdomain, which is not for one site to promise.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "nmr",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "whitenoise.runserver_nostatic",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "nmr.accounts.middleware.keep_private",
    "nmr.guards.middleware.content_security_policy",
    "nmr.guards.middleware.refuse_unknown_hosts",
    "nmr.guards.middleware.refuse_large_requests",
    "nmr.guards.middleware.AnswerTryLater",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "nmr.authentication.bearer_tokens",
    "nmr.guards.middleware.ration_time",
    "nmr.accounts.middleware.require_account",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "nmr.guards.text_direction.without_overrides",  # inside CommonMiddleware, which states the length
]
ROOT_URLCONF = "nmrsite.urls"
WSGI_APPLICATION = "nmrsite.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": database_from_url(os.environ["DATABASE_URL"])}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(private_file(NMRSITE_HOME / "nmrsite.sqlite3")),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
                # A deferred transaction that turns to writing fails at once instead of waiting its turn.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
            },
            "TEST": {"NAME": str(NMRSITE_HOME / "test.sqlite3")},
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTHENTICATION_BACKENDS = ["nmr.guards.throttling.ThrottledBackend"]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# The address of a search is its only key, so it must not travel to other sites.
SECURE_REFERRER_POLICY = "same-origin"
NMRSITE_MAX_REQUEST_BYTES = MAX_UPLOAD_BYTES
DATA_UPLOAD_MAX_MEMORY_SIZE = 50_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000  # an edited peak table has five for each peak
# On disk, each file of a dropped folder would hold a file descriptor open.
FILE_UPLOAD_MAX_MEMORY_SIZE = MAX_UPLOAD_BYTES

STATIC_URL = "static/"
STATICFILES_DIRS = [_SHIPPED / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {
        "django": {"handlers": ["stderr"], "level": "ERROR"},
        "celery": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
        "nmr": {"handlers": ["stderr"], "level": "INFO"},
    },
}
