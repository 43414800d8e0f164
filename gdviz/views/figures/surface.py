"""The error surface. Plotly draws the mesh; the player draws the floor, lines and axes in `shape`.

Everything is in frame units except the mesh, which `placement` turns and stretches for the camera.
"""

from typing import Any

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.text import Notation, number, rounded
from gdviz.views.figures import landscape, levels
from gdviz.views.figures.theme import BLUE, Figure, axis, encoded, line, listed, tick_label, ticks
from gdviz.views.frame import Frame

# The camera's elevation in degrees and the surface's height, from the widest pane to the tallest.
Ranges = tuple[tuple[float, float], tuple[float, float]]
BOWL: Ranges = (16, 34), (0.46, 1.2)
VALLEY: Ranges = (24, 52), (0.22, 0.55)
SHEET: Ranges = (22, 55), (0.3, 0.82)
PIT: Ranges = (12, 20), (0.5, 1.2)  # from low down, so that it hangs below the high ground round it
# A bowl is seen half along its valley. A zig-zag then swings from side to side, and sinks or climbs.
# A narrow valley is seen more from the side, since its length is what it has to show.
TURN, SLIGHT_TURN = np.radians(55), np.radians(24)
UNTURNED = np.radians(24)  # the widest pane takes back so much of a bowl's turn, which makes it wider
BOWL_FLOOR = 0.49  # the height of the level line that bounds a bowl's floor
LINE_OF_SIGHT = 2.0  # about how far it rises over the longer side of a sheet, in units of z
ZOOMED_DECADES = 16
LIGHTING = {"ambient": 0.8, "diffuse": 0.27, "specular": 0.12, "roughness": 0.55, "fresnel": 0.2}


def _rotation(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _bowl_placement(frame: Frame) -> Array:
    """The long axis lies across the view, and the start on the far wall, at the end that is further away."""
    assert frame.optimum is not None and frame.anchor is not None
    if frame.rings is None:
        unit = np.eye(2)
    else:  # coordinates in which the bowl is round, the long axis first
        _, sizes, directions = np.linalg.svd(frame.hessian_root, full_matrices=False)
        unit = (sizes[:, None] * directions * frame.half)[::-1]
        unit[0] *= np.sign(np.linalg.det(unit))  # never a mirror image
    along, across = unit @ (frame.place(frame.anchor) - frame.optimum)
    if frame.elongation < 1.15:  # it has no long axis
        return _rotation(np.radians(150) - np.arctan2(across, along)) @ unit
    side = 1 if across >= 0 else -1
    turn = (SLIGHT_TURN if frame.is_narrow else TURN) * (-1 if side * along <= 0 else 1)
    return _rotation(turn) @ np.diag([frame.elongation, 1]) @ unit * side


def _hidden_share(z: Array, length: float) -> float:
    """How much of the low ground is behind higher ground, seen from beyond the first row."""
    on_screen = z + LINE_OF_SIGHT * np.linspace(0, length, len(z))[:, None]
    hidden = np.fmax.accumulate(on_screen) > on_screen + 0.02
    low = z <= np.nanquantile(z, 0.2)
    return float(hidden[low].mean())


def _sheet_placement(frame: Frame) -> Array:
    """As the contour map lies, unless another side gives a much better view of the low ground."""
    aspect = np.clip(frame.half[0] / frame.half[1], 0.8, 2.2)
    z = frame.height(frame.mesh[1])
    z = np.where(np.abs(z) <= 1, z, np.nan)  # the rest is not drawn
    turns = 0
    if np.isfinite(z).any():
        hidden = [_hidden_share(np.rot90(z, -k), 1 if k % 2 else 1 / aspect) for k in range(4)]
        turns = int(np.argmin(np.add(hidden, [0, 0.2, 0.15, 0.2])))
    if turns % 2:  # seen from its end, a long sheet would be a thin strip
        aspect = min(aspect, 1.2)
    return _rotation(turns * np.pi / 2 - SLIGHT_TURN) @ np.diag([aspect, 1])


def placement(frame: Frame) -> Array:
    """The matrix that takes frame units to the mesh's x and y, which then lie between −1 and 1."""
    is_bowl = frame.rings is not None or frame.is_narrow
    matrix = _bowl_placement(frame) if is_bowl else _sheet_placement(frame)
    return matrix / np.abs(frame.mesh[0] @ matrix.T).max()


def _trimmed(frame: Frame) -> tuple[Array, Array]:
    """The mesh, cut off at the top. Points just above it slide down to it, which leaves a clean rim."""
    uv, rise = frame.mesh
    z = frame.height(np.where(rise >= -0.04 * frame.top, rise, np.nan))
    cut_uv, cut_z = uv.copy(), np.where(z <= 1 + 1e-9, z, np.nan)
    if z.ndim == 2:
        rows, columns = np.nonzero(z > 1 + 1e-9)
        for down, across in [(1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)]:
            beside = np.clip(rows + down, 0, len(z) - 1), np.clip(columns + across, 0, len(z) - 1)
            fits = z[beside] <= 1
            here, there = (rows[fits], columns[fits]), (beside[0][fits], beside[1][fits])
            share = (1 - z[there]) / (z[here] - z[there])
            cut_uv[here], cut_z[here] = uv[there] + share[:, None] * (uv[here] - uv[there]), 1
    return cut_uv, cut_z


def _mesh_trace(frame: Frame, xy: Array, z: Array) -> Figure:
    """A convex surface is glass. Plotly paints that in the mesh's order, so the near wall comes first."""
    glass, points = frame.problem.convex, np.dstack([xy, z])
    if frame.rings is not None or xy[0, :, 1].mean() > xy[-1, :, 1].mean():
        points = points[::-1]
    rows, columns = np.diff(points[:, :-1, :2], axis=0), np.diff(points[:-1, :, :2], axis=1)
    if np.sum(rows[..., 0] * columns[..., 1] - rows[..., 1] * columns[..., 0]) > 0:
        points = points[:, ::-1]  # Plotly lights only the side from which the mesh runs this way round
    x, y, z = points.T
    shade = np.clip(z, 0, 1) ** (1 if frame.log else 0.6)
    lines = {"show": not glass, "start": 0.04, "end": 0.97, "size": 0.08, "color": "#FFFFFF", "width": 1}
    return {
        "type": "surface",
        "uid": "glass" if glass else "solid",  # a reused trace keeps its old level lines
        **{"x": listed(x, 4), "y": listed(y, 4), "z": listed(z, 4), "surfacecolor": listed(shade, 3)},
        **{"cmin": 0, "cmax": 1, "showscale": False, "hoverinfo": "skip"},
        "opacity": 0.9 if glass else 1,
        "lighting": LIGHTING,
        "lightposition": {"x": -3000, "y": 3000, "z": -16},
        "contours": {"x": {"highlight": False}, "y": {"highlight": False}, "z": {"highlight": False} | lines},
    }


def height_ticks(frame: Frame) -> list[tuple[float, str]]:
    if frame.log:
        values = frame.base + np.append(0, 10.0 ** (np.floor(np.log10(frame.top)) - np.arange(4)))
        labels = [tick_label(value) for value in values]
    else:
        values, labels = ticks(frame.base, frame.base + frame.top)
    return list(zip(listed(frame.height(values - frame.base), 6), labels, strict=True))


def _ticks_above(frame: Frame) -> list[tuple[float, str]]:
    """Heights over the rim, which come into view while playback zooms out to follow a climb."""
    if not frame.is_self_similar:
        return []
    decades = 10.0 ** (np.floor(np.log10(frame.base + frame.top)) + np.arange(ZOOMED_DECADES))
    values = np.outer(decades, [1, 2, 5]).ravel()
    values = values[np.isfinite(values) & (values > frame.base)]
    return [(float((value - frame.base) / frame.top), tick_label(value)) for value in values]


def _floor_axes(frame: Frame, notation: Notation, ground: Array) -> list[Figure]:
    """A bowl's axes cross under its optimum. Any other floor has two edges that could carry each."""
    # Close the ring exactly: its two ends differ by rounding, and an axis may cross between them.
    ring = np.vstack([ground, ground[0]])
    axes = []
    for i, name in enumerate(landscape.axis_names(frame, notation)):
        if frame.rings is None:
            low, high, offsets = -1.0, 1.0, [-1.0, 1.0]
        else:
            offsets = [frame.rings[0, 0, 1 - i]]
            gaps = ring[:, 1 - i] - offsets[0]
            at = np.flatnonzero((gaps[:-1] > 0) != (gaps[1:] > 0))
            ends = ring[at, i] + np.diff(ring[:, i])[at] * gaps[at] / (gaps[at] - gaps[at + 1])
            low, high = min(ends, default=-1.0), max(ends, default=1.0)
        edges = np.array([[(low, offset), (high, offset)] for offset in offsets])
        about = 4 if frame.rings is None else 12  # the player numbers only half of a crossed axis
        places, labels = landscape.weight_ticks(frame, i, low, high, about)
        if frame.rings is not None:  # leave room where they cross
            clear = np.abs(places - frame.rings[0, 0, i]) > 0.08 * (high - low)
            places, labels = places[clear], list(np.array(labels)[clear])
        shares = listed((places - low) / (high - low), 5)
        marks = list(zip(shares, labels, strict=True))
        axes.append({"name": name, "edges": listed(edges[..., ::-1] if i else edges, 5), "ticks": marks})
    return axes


def _rim(frame: Frame, points: Array) -> Array:
    """The edge of the surface, as points with a row of NaN at each gap."""
    if frame.rings is not None:
        return points[-1]
    cut = levels.segments(frame.mesh[0], frame.height(frame.mesh[1]), np.ones(1))
    pieces = np.full((len(cut), 3, 3), np.nan)
    pieces[:, :2] = cut[:, [[0, 1, 4], [2, 3, 4]]]
    border = [points[0], points[:, -1], points[-1, ::-1], points[::-1, 0], np.full((1, 3), np.nan)]
    return np.concatenate([*border, pieces.reshape(-1, 3)])


def level_lines(frame: Frame) -> Array:
    """Evenly spaced in a quadratic bowl."""
    spacing = np.arange(1, 10) / 10
    return levels.segments(frame.mesh[0], frame.height(frame.mesh[1]), spacing if frame.log else spacing**2)


def _is_pit(frame: Frame) -> bool:
    """Whether the ground is mostly high, and would hide an optimum from a camera above it."""
    if frame.problem.convex or frame.log or frame.optimum is None:
        return False
    return bool(np.mean(frame.mesh[1] > 0.8 * frame.top) > 0.45)


def _camera_ranges(frame: Frame) -> Ranges:
    if frame.rings is not None:
        return BOWL
    if frame.is_narrow:
        return VALLEY
    return PIT if _is_pit(frame) else SHEET


def _shape(frame: Frame, notation: Notation, matrix: Array, points: Array) -> dict[str, Any]:
    glass = frame.problem.convex
    if frame.rings is None:
        ground = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], dtype=float)
    else:
        ground = frame.rings[np.abs(frame.mesh[1][:, 0] / frame.top - BOWL_FLOOR).argmin()]
    floor = -0.25 if glass else -0.45
    if frame.rings is not None or _is_pit(frame):
        floor = -0.2
    floor_up_to = 1.0  # the highest level line that is drawn on the floor
    if frame.rings is not None:
        floor_up_to = float(frame.height(np.array(1.01 * BOWL_FLOOR * frame.top)))
    elevations, depths = _camera_ranges(frame)
    unturned = 0.0
    if frame.rings is not None and not frame.is_narrow:
        x, y = matrix @ (frame.rings[-1] - frame.rings[0]).T
        unturned = float(np.copysign(UNTURNED, x @ y))
    rim = _rim(frame, points)
    down, across = (1 + size // 24 for size in points.shape[:2])
    hull = np.concatenate([points[::down, ::across].reshape(-1, 3), rim[::2], np.insert(ground, 2, floor, 1)])
    return {
        "matrix": matrix.tolist(),
        "azimuths": [-np.pi / 2 + unturned, -np.pi / 2],
        "elevations": np.radians(elevations).tolist(),
        "depths": depths,
        "glass": glass,
        "hull": listed(hull[np.isfinite(hull).all(axis=1)], 3),
        "rim": listed(rim, 4) if glass else [],
        "levels": encoded(level_lines(frame), "f4"),
        "floor": floor,
        "floorUpTo": floor_up_to,
        "ground": listed(ground, 4),
        "axes": _floor_axes(frame, notation, ground),
        "height": {
            "name": _height_name(frame, notation),
            "ticks": height_ticks(frame),
            "above": _ticks_above(frame),
        },
        "patch": (np.linalg.inv(matrix) * [0.3, 0.12]).T.tolist(),  # half the sides of a tangent plane
    }


def _height_name(frame: Frame, notation: Notation) -> str:
    return f"{notation.E} (log)" if frame.log else notation.E


def note(frame: Frame) -> str:
    """What a viewer must know to read the picture rightly."""
    sentences, quadratic = [], frame.problem.quadratic
    if frame.is_slice:
        through = "start" if frame.problem.optimum.weights is None else "optimum"
        sentences.append(
            f"A slice through the {through} of {frame.problem.size} weights, with the path projected."
        )
    if frame.is_narrow and quadratic:
        ratio = number(rounded(quadratic.condition**0.5))
        sentences.append(f"The valley is {ratio}× longer than wide: far narrower than it is drawn.")
    elif frame.is_narrow:
        sentences.append("The valley is far narrower than it is drawn.")
    return " ".join(sentences)


@np.errstate(all="ignore")
def surface(frame: Frame, notation: Notation) -> Figure:
    """E over two weights, or the curve of E over one."""
    uv, z = _trimmed(frame)
    marks = {"criticalPoints": landscape.marked_points(frame), "optimum": [0, 0]}
    if frame.optimum is not None:
        marks["optimum"] = listed(frame.optimum[[0, -1]])
    if len(frame.half) == 1:
        places, labels = zip(*height_ticks(frame), strict=True)
        height = axis(_height_name(frame, notation), -0.12, 1.04, tickvals=places, ticktext=labels)
        layout = {"xaxis": landscape.weight_axes(frame, notation)[0], "yaxis": height}
        return {"data": [line(uv[:, 0], z, BLUE, 4)], "layout": layout, **marks}
    matrix = placement(frame)
    reach = {"xaxis": [-1.05, 1.05], "yaxis": [-1.05, 1.05], "zaxis": [-0.1, 1.1]}
    scene = {name: {"range": ends, "visible": False} for name, ends in reach.items()}
    return {
        "data": [_mesh_trace(frame, uv @ matrix.T, z)],
        "layout": {"scene": scene | {"aspectmode": "manual"}, "meta": {"note": note(frame)}},
        "shape": _shape(frame, notation, matrix, np.dstack([uv, z])),
        **marks,
    }
