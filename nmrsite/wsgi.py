"""The WSGI entry point. Only web processes import it, which makes it the place to start the scheduler."""

import os

from django.core.wsgi import get_wsgi_application

from nmr.guards.bodies import draining

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "nmrsite.settings")
application = draining(get_wsgi_application())

from nmr.dispatch.election import start_scheduler  # noqa: E402 (models load only once Django is set up)

start_scheduler()
