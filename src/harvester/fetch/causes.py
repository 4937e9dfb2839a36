"""Says why a connection failed: httpx's own message is often empty or vague."""

from __future__ import annotations

import os
import socket
import ssl

import httpx

from harvester.fetch.errors import NetworkError

# Windows gives these the number of "invalid argument".
_BY_CLASS: dict[type[OSError], str] = {
    ConnectionRefusedError: "connection refused",
    ConnectionResetError: "connection reset by peer",
    ConnectionAbortedError: "connection aborted",
}


def network_error(url: str, error: Exception) -> NetworkError:
    """An error that names the deepest cause."""
    reason = str(error) or type(error).__name__
    if isinstance(error, httpx.RemoteProtocolError) and reason.startswith(("illegal", "multiple")):
        reason = f"the server's reply is not valid HTTP: {reason}"
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            refused = NetworkError(url, f"bad TLS certificate: {cause.verify_message}")
            refused.transient = False
            return refused
        if isinstance(cause, OSError) and not isinstance(cause, ssl.SSLError) and cause.errno:
            reason = _BY_CLASS.get(type(cause)) or _in_words(cause, cause.errno).lower()
        if isinstance(cause, BaseExceptionGroup):  # one for each address that was tried
            cause = cause.exceptions[0]
        else:
            cause = cause.__cause__ or cause.__context__
    return NetworkError(url, reason)


def _in_words(error: OSError, number: int) -> str:
    has_own_numbers = isinstance(error, socket.gaierror) or getattr(error, "winerror", None)
    return str(error.strerror).rstrip(".") if has_own_numbers else os.strerror(number)
