"""The page's address, and the one that the room can reach."""

import ipaddress
import socket
from urllib.parse import urlsplit

from gdviz import lessons, storage
from gdviz.lessons.lesson import Lesson
from gdviz.ui.memory import Moment


def address_of(now: Moment) -> tuple[dict[str, str], bool]:
    """The query that reproduces the screen, and whether the data travels in it."""
    address, travels = {}, True
    if now.lesson_name:
        address = {"lesson": now.lesson_name, "beat": str(now.beat)}
    elif now.lesson and (own := storage.packed(now.lesson.model_dump(), storage.LINK_CHARACTERS // 2)):
        address = {"own": own, "beat": str(now.beat)}
    if not address or now.scene != now.scripted:
        room = storage.LINK_CHARACTERS - len(address.get("own", ""))
        address["scene"], travels = storage.to_link(now.scene, room)
    return address, travels


def lesson_in(address: dict[str, str]) -> tuple[Lesson, str, int] | None:
    """The lesson, its name if it is built in, and the beat."""
    name, beat = address.get("lesson", ""), address.get("beat", "")
    if not (name or "own" in address):
        return None
    lesson = lessons.named(name) if name else Lesson.of(**storage.unpack(address["own"]))
    return lesson, name, min(int(beat[:4]), lesson.beats - 1) if beat.isdecimal() else 0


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
