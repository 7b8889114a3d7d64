"""Trouble that lies with the machine, not with nmrsite or the user's data: a full disk, a database that is away."""

import errno
import logging

from django.db import Error, InterfaceError, OperationalError

DISK_FULL = "The disk is full or cannot be written to. Nothing already stored is lost. Try again when there is room."
DATABASE_AWAY = "The database is not available. Nothing already stored is lost. Try again in a moment."
RETRY_SECONDS = 5

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FULL_OR_READ_ONLY = ("53100", "25006")  # PostgreSQL's codes
_PAST_A_LIMIT = "54"  # a statement that is too large, which waiting would not help


def log_failure(logger: logging.Logger, what: str, error: Exception) -> None:
    """An outage gets one line, as it recurs every few seconds and its traceback would tell nothing."""
    if outage := outage_of(error):
        logger.error("%s. %s Cause: %s", what, outage, " ".join(str(error).split()))
    else:
        logger.error(what, exc_info=error)


def outage_of(error: BaseException | None) -> str:
    """A sentence for the user, or nothing if the error is of another kind."""
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in _NO_ROOM else ""
    # Django raises its own error from the driver's, which has the code.
    code = getattr(error.__cause__, "sqlstate", "") or "" if isinstance(error, Error) else ""
    if code in _FULL_OR_READ_ONLY:
        return DISK_FULL
    if not isinstance(error, OperationalError | InterfaceError) or code.startswith(_PAST_A_LIMIT):
        return ""
    sqlite_code = getattr(error.__cause__, "sqlite_errorname", "")
    if sqlite_code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")):
        return DISK_FULL
    return "" if sqlite_code == "SQLITE_ERROR" else DATABASE_AWAY  # the former is a wrong statement or missing table
