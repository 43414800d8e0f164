"""The address at which other computers can reach this page."""

import ipaddress
import re
from urllib.parse import urlsplit

import ifaddr

# Adapters for containers, virtual machines and tunnels, which phones in the room cannot reach.
VIRTUAL = re.compile(r"docker|br-|bridge|veth|vir|vm|vbox|wsl|tun|tap|wg|tailscale", re.IGNORECASE)


def _is_private(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("localhost", "")


def own_address() -> str | None:
    """This computer's IPv4 address on the local network. Phones would not resolve its name."""
    adapters = sorted(ifaddr.get_adapters(), key=lambda adapter: bool(VIRTUAL.search(adapter.nice_name)))
    addresses = [ipaddress.ip_address(str(ip.ip)) for each in adapters for ip in each.ips if ip.is_IPv4]
    return next((str(each) for each in addresses if not (each.is_loopback or each.is_link_local)), None)


def room_address(url: str, listening_on: str) -> str | None:
    """Where others can reach this page, if they can."""
    parts = urlsplit(url)
    if not _is_private(parts.hostname or ""):
        return url
    if _is_private(listening_on):
        return None
    host = own_address() if listening_on in ("0.0.0.0", "::") else listening_on
    if not host:
        return None
    host = f"[{host}]" if ":" in host else host
    return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()
