"""Scenes as files and as links. Every setting is written out, so a new default changes no saved scene."""

import base64
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any

from gdviz import limits
from gdviz.data.names import find_column
from gdviz.data.table import Table
from gdviz.errors import InputError
from gdviz.scene import Scene
from gdviz.scene.migrations import upgrade
from gdviz.scene.old_links import on_todays_table
from gdviz.scene.replayed import with_shorter_logs

FORMAT = "gdviz scene"
LINK_CHARACTERS = 6000  # proxies refuse addresses from about 8,000
LINK_LOG_ROWS = (160, 80, 40, 24)  # a log that is too long for a link is thinned until it fits
LINK_CELLS = 5000
UNPACKED_LINK_BYTES = 2**20
WHOLE_TABLE_CELLS = 1_000_000  # of a larger table, a file holds only the columns in use
FILE_CELLS = limits.FILE_BYTES // 20  # a number takes up to about 20 characters
# Compression starts from this text, which keeps links and QR codes short. Old links need it as it is.
PRIMER = (
    b'{"version":1,"data":{"example":"five","recipe":{"rows":40,"slope":2.0,"intercept":1.0,"noise":1.0,"c'
    b'entre":1.0,"spread":1.0,"outliers":0,"correlation":0.9,"seed":0},"table":null},"model":{"kind":"line'
    b'ar","x":["x"],"y":"y","text":"","loss":"half_mse","scaling":"none","intercept":true,"degree":1,"ridg'
    b'e":0.0,"leave_out":[],"validation":0.0,"split_seed":0,"validation_rows":[]},"run":{"solver":"gd","lr'
    b'":0.25,"start":[-4.0,2.0],"random_start":false,"steps":200,"seed":0,"batch_size":null,"order":"shuff'
    b'le","schedule":"constant","period":100,"tolerance":null,"patience":null,"knobs":{}},"pins":[],"view"'
    b':{"step":null,"camera":null,"panel":null,"enlarged":null,"notation":"w","theme":"auto","plane":null,'
    b'"window":null,"anchor":null,"zoom":1.0,"log_height":false,"arrows":false,"components":false,"field":'
    b'false,"zero_lines":false,"hide_optimum":false,"hands":null,"new_x":""}}'
)


class MissingData(InputError):
    """A link whose data was too large to travel in it."""

    def __init__(self, scene: Scene, name: str, digest: str, is_format_1: bool = False) -> None:
        super().__init__(
            f"This link shows the data in {name[:100]}, which is too large to travel in a link. "
            "Drop that file, or the scene file, into the sidebar."
        )
        self.scene, self.file_name, self.digest, self.is_format_1 = scene, name, digest, is_format_1

    def given(self, table: Table) -> Scene | None:
        """The link's scene, if this is the table that it was made with."""
        matches = table.digest == self.digest or table.format_1_digest() == self.digest
        return self.scene.changed(data={"table": table}) if matches else None

    def given_reread(self, table: Table) -> Scene | None:
        """The scene of a format 1 link, if this seems to be its file as it is read today."""
        return on_todays_table(self.scene, self.file_name, table) if self.is_format_1 else None


def slimmed(scene: Scene) -> Scene:
    """The same scene without the columns that none of its runs uses."""
    table, models = scene.data.table, [scene.model, *(pin.model for pin in scene.pins)]
    used = {find_column(table, name) for model in models for name in model.columns} if table else set()
    return scene.changed(data={"table": table.only(used) if table and used else None})


def _cells(scene: Scene) -> int:
    return scene.data.table.size if scene.data.table else 0


def why_no_file(scene: Scene) -> str | None:
    if _cells(scene) > WHOLE_TABLE_CELLS and _cells(slimmed(scene)) > FILE_CELLS:
        return f"A scene file holds up to {FILE_CELLS:,} numbers. Use fewer rows or columns."
    return None


def to_file(scene: Scene) -> bytes:
    if reason := why_no_file(scene):
        raise InputError(reason)
    if _cells(scene) <= WHOLE_TABLE_CELLS and len(raw := _file(scene)) <= limits.FILE_BYTES:
        return raw
    return _within_limits(_file(slimmed(scene)))


def _file(scene: Scene) -> bytes:
    return _json({"format": FORMAT, **scene.model_dump(mode="json")})


def _within_limits(raw: bytes) -> bytes:
    limits.require(len(raw), limits.FILE_BYTES, "bytes in the scene file", "Save it with fewer rows.")
    # In memory, a value takes many times the two bytes that it may take here.
    limits.require(raw.count(b","), 2 * FILE_CELLS, "values in the scene file", "Save it with fewer rows.")
    return raw


def is_scene(raw: bytes) -> bool:
    """Any JSON object, whole or not. A set of points and a dict of lists are data."""
    start = raw[:100].lstrip(b"\xef\xbb\xbf \t\r\n")
    return start.startswith(b"{") and not re.match(rb"""\{\s*(\(|['"]\w+['"]\s*:\s*\[\s*-?\d)""", start)


def from_file(raw: bytes) -> Scene:
    damaged = "This file is not a whole gdviz scene. Save it again, or give a table of numbers."
    document = _parsed(_within_limits(raw), damaged)
    if document.pop("format", None) != FORMAT:
        raise InputError(
            "This JSON file is not a gdviz scene. Give data as a table: CSV, text or a workbook."
        )
    return Scene.of(**upgrade(document))


def pack(document: dict[str, Any]) -> str:
    return _packed(_json(document))


def packed(document: dict[str, Any], room: int) -> str | None:
    """The packed document, if it fits in so many characters and `unpack` would take it."""
    raw = _json(document)
    return text if len(raw) < UNPACKED_LINK_BYTES and len(text := _packed(raw)) <= room else None


def _packed(raw: bytes) -> str:
    packer = zlib.compressobj(9, zdict=PRIMER)
    return base64.urlsafe_b64encode(packer.compress(raw) + packer.flush()).decode().rstrip("=")


def unpack(text: str) -> dict[str, Any]:
    damaged = "This link is damaged, perhaps cut short when it was copied. Ask for it again."
    unpacker = zlib.decompressobj(zdict=PRIMER)
    try:
        raw = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), UNPACKED_LINK_BYTES)
    except (ValueError, zlib.error):
        raise InputError(damaged) from None
    if len(raw) == UNPACKED_LINK_BYTES:
        raise InputError("This link unpacks to 1 MB or more, which is too much. Ask for the scene file.")
    if not unpacker.eof:
        raise InputError(damaged)
    return _parsed(raw, damaged)


def to_link(scene: Scene, room: int = LINK_CHARACTERS) -> tuple[str, bool]:
    """The text for the address, and whether that is short and holds everything."""
    has_log = any(run.log for run in (scene.run, *(pin.run for pin in scene.pins)))
    for trimmed in _ever_smaller(scene, has_log):
        if _cells(trimmed) <= LINK_CELLS and (text := packed(trimmed.model_dump(mode="json"), room)):
            return text, True
    scene = with_shorter_logs(scene, LINK_LOG_ROWS[-1]) if has_log else scene
    document, table = scene.changed(data={"table": None}).model_dump(mode="json"), scene.data.table
    return pack(document | ({"needs": [table.name, table.digest]} if table else {})), False


def _ever_smaller(scene: Scene, has_log: bool) -> Iterator[Scene]:
    yield scene
    slim = slimmed(scene)
    yield slim
    if has_log:
        yield from (with_shorter_logs(slim, rows) for rows in LINK_LOG_ROWS)


def from_link(text: str, at_hand: Table | None = None) -> Scene:
    """If the link's data did not travel in it, the table `at_hand` may be the one."""
    stored = unpack(text)
    is_format_1, document = stored.get("version", 1) == 1, upgrade(stored)
    needs = document.pop("needs", None)
    scene = Scene.of(**document)
    match needs:
        case None:
            return scene
        case [str(name), str(digest)]:
            missing = MissingData(scene, name, digest, is_format_1)
            if at_hand and (whole := missing.given(at_hand)):
                return whole
            raise missing
    raise InputError("This link does not say which data it needs. Ask for it again.")


def _json(document: dict[str, Any]) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()


def _parsed(raw: bytes, complaint: str) -> dict[str, Any]:
    try:
        document = json.loads(raw)
    except (ValueError, RecursionError):
        raise InputError(complaint) from None
    if not isinstance(document, dict):
        raise InputError(complaint)
    return document
