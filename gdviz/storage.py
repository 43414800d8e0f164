"""Scenes as files and as links. Every setting is written out, so a new default changes no saved scene."""

import base64
import json
import zlib
from typing import Any

from gdviz import limits
from gdviz.errors import InputError
from gdviz.scene import Scene
from gdviz.table import Table

FORMAT = "gdviz scene"
LINK_CHARACTERS = 6000  # proxies refuse addresses from about 8,000
LINK_CELLS = 5000
UNPACKED_LINK_BYTES = 2**20
WHOLE_TABLE_CELLS = 1_000_000
# Compression starts from this text, which keeps links and QR codes short. Old links need it unchanged for ever.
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

    def __init__(self, document: dict[str, Any], name: str, digest: str) -> None:
        super().__init__(
            f"This link shows the data in {name[:100]}, which is too large to travel in a link. "
            "Drop that file, or the scene file, into the sidebar."
        )
        self.document, self.digest = document, digest

    def given(self, table: Table) -> Scene | None:
        """The link's scene, if this is the table that it was made with."""
        if table.digest != self.digest:
            return None
        return Scene.of(**self.document | {"data": self.document["data"] | {"table": table}})


def slimmed(scene: Scene) -> Scene:
    """The same scene without the columns that it does not use."""
    table, model = scene.data.table, scene.model
    if not table:
        return scene
    used = [name for name in table.frame if name in (*model.x, model.y)]
    return scene.changed(data={"table": table.only(used) if used and model.kind != "formula" else None})


def to_file(scene: Scene) -> bytes:
    if scene.data.table and scene.data.table.frame.size > WHOLE_TABLE_CELLS:
        scene = slimmed(scene)
    return json.dumps({"format": FORMAT, **scene.model_dump(mode="json")}, separators=(",", ":")).encode()


def is_scene(raw: bytes) -> bool:
    return raw[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def from_file(raw: bytes) -> Scene:
    limits.require(len(raw), limits.FILE_BYTES, "bytes in the scene file", "Save it with fewer rows.")
    document = _parsed(
        raw, "This file is not a whole gdviz scene. Save it again, or give a table of numbers."
    )
    if document.pop("format", None) != FORMAT:
        raise InputError(
            "This JSON file is not a gdviz scene. Give data as a table: CSV, text or a workbook."
        )
    return Scene.of(**document)


def pack(document: dict[str, Any]) -> str:
    packer = zlib.compressobj(9, zdict=PRIMER)
    packed = packer.compress(json.dumps(document, separators=(",", ":")).encode()) + packer.flush()
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def unpack(text: str) -> dict[str, Any]:
    damaged = "This link is damaged, perhaps cut short when it was copied. Ask for it again."
    try:
        unpacker = zlib.decompressobj(zdict=PRIMER)
        raw = unpacker.decompress(
            base64.urlsafe_b64decode(text[: 4 * LINK_CHARACTERS] + "=="), UNPACKED_LINK_BYTES
        )
    except (ValueError, zlib.error):
        raise InputError(damaged) from None
    if not unpacker.eof:
        raise InputError(damaged)
    return _parsed(raw, damaged)


def to_link(scene: Scene, room: int = LINK_CHARACTERS) -> tuple[str, bool]:
    """The text for the address, and whether the data travels in it."""
    table = scene.data.table
    for candidate in (scene, slimmed(scene)) if table else (scene,):
        if not candidate.data.table or candidate.data.table.frame.size <= LINK_CELLS:
            text = pack(candidate.model_dump(mode="json"))
            if len(text) <= room or not table:
                return text, True
    assert table
    document = scene.changed(data={"table": None}).model_dump(mode="json")
    return pack(document | {"needs": [table.name, table.digest]}), False


def from_link(text: str) -> Scene:
    document = unpack(text)
    needs = document.pop("needs", None)
    scene = Scene.of(**document)
    match needs:
        case [str(name), str(digest)]:
            raise MissingData(scene.model_dump(), name, digest)
    return scene


def _parsed(raw: bytes, complaint: str) -> dict[str, Any]:
    try:
        document = json.loads(raw)
    except (ValueError, RecursionError):
        raise InputError(complaint) from None
    if not isinstance(document, dict):
        raise InputError(complaint)
    return document
