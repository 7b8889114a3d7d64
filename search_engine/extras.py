"""The optional parts of nmrsite, as pyproject.toml lists them."""

EXTRAS = {
    "celery": ["celery[redis]==5.7.0", "kombu==5.7.0", "redis==8.2.1"],
    "predict": ["csp5==0.3.1", "torch==2.13.0"],
    "postgres": ["psycopg[binary]==3.3.11"],
}


def install_command(extra: str) -> str:
    """Names the extra's own packages, so that it suits a checkout, a wheel and a git URL alike."""
    return "pip install " + " ".join(f"'{package}'" for package in EXTRAS[extra])
