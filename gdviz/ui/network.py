"""The address at which other computers can reach this page."""

import ipaddress
import socket
from urllib.parse import urlsplit


def _is_private(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("localhost", "")


def room_address(url: str, listening_on: str) -> str | None:
    """Where others can reach this page, if they can."""
    parts = urlsplit(url)
    if not _is_private(parts.hostname or ""):
        return url
    if _is_private(listening_on):
        return None
    host = socket.gethostname() if listening_on in ("0.0.0.0", "::") else listening_on
    host = f"[{host}]" if ":" in host else host
    return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()
