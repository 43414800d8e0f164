"""The scene and link readers: what was saved comes back, and anything else is a scene or an InputError."""

import base64
import json
import zlib
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from gdviz import InputError, limits, storage
from gdviz.data.examples import EXAMPLES
from gdviz.data.table import Table
from gdviz.engine.schedules import SCHEDULES
from gdviz.engine.settings import Settings
from gdviz.scene import Camera, Data, Model, Pin, Scene, View
from gdviz.session import editing
from gdviz.solvers import SOLVERS
from gdviz.views import payload
from gdviz.views.panels import TABS


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],  # shrinking a failure that draws a picture takes minutes
        suppress_health_check=HealthCheck,
    )


def maybe(values):
    return st.none() | values


def one_of(*values):
    return st.sampled_from(values)


FINITE = st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.text(min_size=1, max_size=12)
CELLS = {
    "float": FINITE,
    "str": WORDS,
    "datetime64[us]": st.datetimes(datetime(1, 1, 1), datetime(9999, 1, 1)),
}
LOSSES, SCALINGS = (one_of(*Model.declared()[name].choices) for name in ("loss", "scaling"))


@st.composite
def tables(draw):
    rows, columns = draw(st.integers(1, 6)), {}
    for name in draw(st.lists(WORDS, min_size=2, max_size=4, unique=True)):
        kind = draw(one_of(*CELLS))
        cells = [draw(CELLS[kind]), *(draw(maybe(CELLS[kind])) for _ in range(rows - 1))]
        columns[name] = pd.Series(draw(st.permutations(cells)), dtype=kind)
    return Table(draw(WORDS), pd.DataFrame(columns))


RUNS = st.builds(
    Settings,
    solver=one_of(*SOLVERS),
    lr=maybe(st.floats(1e-300, 1e300)),
    start=maybe(st.lists(FINITE, max_size=3)),
    steps=st.integers(0, 40),
    seed=st.integers(0, 2**32 - 1),
    batch_size=maybe(st.integers(1, 50)),
    order=one_of("shuffle", "random", "fixed"),
    schedule=one_of(*SCHEDULES),
    rate_changes=st.dictionaries(st.integers(0, 50), st.floats(1e-300, 1e300), max_size=2),
    clip=maybe(st.floats(1e-300, 1e300)),
    tolerance=maybe(st.floats(1e-12, 0.9)),
)
SIDES = st.lists(st.floats(-1e6, 1e6, width=32), min_size=2, max_size=2, unique=True).map(sorted)
VIEWS = st.builds(
    View,
    step=maybe(st.integers(0, 100)),
    camera=maybe(st.builds(Camera, eye=st.tuples(FINITE, FINITE, FINITE))),
    panel=maybe(one_of(*sorted(set(TABS) - {"rates", "momentum", "basins"}))),
    plane=maybe(st.just("valley") | st.tuples(st.integers(0, 3), st.integers(0, 3))),
    window=maybe(st.lists(SIDES, max_size=2)),
    anchor=maybe(st.lists(FINITE, max_size=3)),
    zoom=one_of(1, 1e-6, 3, 1e12),
    hands=maybe(one_of("line", "points")),
    new_x=st.text(max_size=5) | one_of("1e308", "nan", "2 3"),
    **dict.fromkeys(["log_height", "arrows", "components", "field", "zero_lines"], st.booleans()),
)


@st.composite
def scenes(draw):
    table = draw(maybe(tables()))
    x, y, *_ = table.columns if table else "xy"
    models = st.builds(
        Model, x=st.just([x]), y=st.just(y), loss=LOSSES, scaling=SCALINGS, ridge=st.floats(0, 9)
    )
    pins = st.lists(
        st.builds(Pin, run=RUNS, model=models, label=WORDS, color=maybe(st.integers(0, 4))), max_size=5
    )
    data = Data(example=draw(one_of(*EXAMPLES)), table=table)
    return Scene(data=data, model=draw(models), run=draw(RUNS), pins=draw(pins), view=draw(VIEWS))


@seeded(40)
@given(scenes())
def test_a_scene_comes_back_from_its_file_and_its_link(scene):
    link, travels = storage.to_link(scene)
    assert travels
    for back in (storage.from_file(storage.to_file(scene)), storage.from_link(link)):
        assert back == scene
        if scene.data.table:
            pd.testing.assert_frame_equal(
                back.data.table.to_frame(), scene.data.table.to_frame(), check_exact=True
            )


def drawn_or_refused(read):
    """As the page does it. Any other exception fails the test."""
    with suppress(InputError):
        scene = read().resolve()
        message = json.loads(payload.picture(scene, hurry=True).message())
        assert message["bodies"][message["head"]["parts"]["surface"]]["data"]
        assert storage.from_link(storage.to_link(scene)[0]).run == scene.run


@pytest.mark.slow
@seeded(150)
@given(one_of("five", "correlated", "classes", "curve", "decay"), VIEWS, RUNS)
def test_any_view_of_any_run_is_drawn_or_refused(name, view, run):
    scene = editing.open_example(Scene(), name)
    drawn_or_refused(lambda: scene.replace(view=view, run=run.replace(start=None)))


@pytest.mark.slow
@seeded(100)
@given(LOSSES, SCALINGS, one_of(0, 1e-9, 0.3, 1e60), one_of(0, 1e-9, 0.3, 1e60), RUNS, VIEWS)
def test_any_loss_and_penalty_is_drawn_or_refused(loss, scaling, ridge, lasso, run, view):
    model = {"loss": loss, "scaling": scaling, "ridge": ridge, "lasso": lasso}
    drawn_or_refused(
        lambda: Scene.of(
            model=model, run=run.replace(start=None), view=view, pins=[{"run": {}, "model": {"lasso": 0}}]
        )
    )


@pytest.mark.slow
@seeded(25)
@given(
    st.lists(st.lists(FINITE | st.integers(-3, 3), min_size=2, max_size=2), min_size=2, max_size=6),
    st.booleans(),
)
def test_any_log_in_a_scene_is_drawn_or_refused(weights, with_losses):
    log = {"weights": weights, "losses": [row[0] for row in weights] if with_losses else []}
    drawn_or_refused(lambda: Scene.of(run={"log": log}, view={"panel": "code"}))


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 50)
    | st.floats()
    | st.text(max_size=8)
    | one_of(10**400, "\ud800", "/etc/hostname", "2020-01-01T00:00Z", "random", "formula", "x", "y"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=4,
)
FRAME = pd.DataFrame(
    {"x": [1, 2, 4], "y": [1, 0, 3], "t": ["a", None, "b"], "d": pd.date_range("2020", periods=3)}
)
SOUND = editing.pin(editing.change(editing.open_table(Scene(), Table("t", FRAME)), run={"steps": 10}))


def places(node):
    """Every container in a document, with each of its keys."""
    for key, inner in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(inner, dict | list):
            yield from places(inner)


@pytest.mark.slow
@seeded(600)
@given(st.data())
def test_a_document_with_any_value_anywhere_is_drawn_or_refused(data):
    old = {"model": {"kind": "linear", "x": ["x"], "text": ""}, "pins": [{"run": {}, "loss": "sse"}]}
    document = SOUND.model_dump(mode="json") | {"needs": None} | data.draw(one_of({}, old | {"version": 1}))
    document = json.loads(json.dumps(document))
    holder, key = data.draw(st.sampled_from(list(places(document))))
    holder[key] = data.draw(JSON)
    drawn_or_refused(lambda: storage.from_link(storage.pack(document)))
    del document["needs"]
    drawn_or_refused(lambda: storage.from_file(json.dumps({"format": storage.FORMAT, **document}).encode()))


@seeded(300)
@given(st.integers(0, 300), st.integers(0, 3), st.text(max_size=3))
def test_a_damaged_link_is_refused_or_unharmed(at, cut, inserted):
    link = storage.to_link(SOUND)[0]
    with suppress(InputError):
        assert storage.from_link(link[:at] + inserted + link[at + cut :]) == SOUND


def test_a_link_cut_short_anywhere_says_so():
    link = storage.to_link(SOUND)[0]
    for length in range(len(link)):
        with pytest.raises(InputError, match="damaged"):
            storage.from_link(link[:length])


@seeded(200)
@given(st.text() | st.binary().map(lambda raw: base64.urlsafe_b64encode(raw).decode()), st.binary(), JSON)
def test_arbitrary_text_is_refused(text, raw, value):
    for read, what in (
        (storage.from_link, text),
        (storage.from_file, raw),
        (storage.from_file, json.dumps(value).encode()),
    ):
        with pytest.raises(InputError):
            read(what)


def linked(raw):
    return base64.urlsafe_b64encode(zlib.compress(raw)).decode()


def test_limits_on_unpacked_size_and_depth(monkeypatch):
    assert storage.from_link(linked(b"{" + b" " * 1_000_000 + b"}")) == Scene()
    with pytest.raises(InputError, match="1 MB"):
        storage.from_link(linked(b"{" + b" " * 20_000_000 + b"}"))
    with pytest.raises(InputError, match="damaged"):
        storage.from_link(linked(b"[" * 100_000))
    with pytest.raises(InputError, match="Too many values"):
        storage.from_file(b"{" + b"," * (2 * storage.FILE_CELLS + 1))
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    for too_large in (lambda: storage.from_file(b"{" + b" " * 100), lambda: storage.to_file(SOUND)):
        with pytest.raises(InputError, match="Too many bytes"):
            too_large()


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match="upgrade"):
        storage.from_link(storage.pack({"version": 3}))


def test_a_pin_keeps_its_model_its_colour_and_its_id():
    scene = Scene()
    for model in ({"ridge": 1}, {"loss": "huber", "delta": 2}, {"degree": 2}):
        scene = scene.changed(model=model, run={"solver": "bfgs"})
        scene = scene.replace(pins=[*scene.pins, scene.as_pin()])
    first, second, third = scene.pins
    scene = scene.replace(pins=[second, third, scene.as_pin(label="new")]).changed(model={"ridge": 5})
    scene = storage.from_link(storage.to_link(scene)[0])
    assert [pin.color for pin in scene.pins] == [1, 2, 0]
    assert [pin.id for pin in scene.pins[:2]] == [second.id, third.id] and scene.pins[2].id != first.id
    pinned = scene.problem(scene.pins[0])
    assert (pinned.size, pinned.fit.options.ridge, pinned.fit.criterion.delta) == (2, 1, 2)


@pytest.mark.parametrize("live", [{"degree": 2}, {"kind": "formula", "text": "x^2 + y^2"}])
@pytest.mark.parametrize(
    "pinned",
    [
        {"kind": "linear", "intercept": False},
        {"kind": "curve", "text": "a*x"},
        {"kind": "formula", "text": "x^2"},
    ],
)
def test_a_pin_of_any_model_is_drawn_or_refused(live, pinned):
    drawn_or_refused(
        lambda: Scene.of(model=live, pins=[{"run": {}, "model": pinned}], view={"panel": "race"})
    )


def own(**columns):
    return Scene(data=Data(table=Table("mine.csv", pd.DataFrame(columns))))


def test_numbers_that_claim_to_be_dates_are_gaps():
    table = Table.from_stored({"columns": {"d": [1e308, -1e308, None]}, "dates": ["d"]})
    assert np.isnat(table.columns["d"]).all()


def test_a_link_is_never_written_that_its_reader_would_refuse():
    scene = own(x=range(200), y=range(200), note=["a" * 6000] * 200)  # packs small, unpacks large
    assert storage.from_link(storage.to_link(scene)[0]).problem().rows == 200


def test_a_slimmed_link_keeps_every_column_that_the_model_names():
    noise = dict(zip("abcdefgh", np.random.RandomState(0).rand(8, 300), strict=True))
    scene = own(X=range(300), y=range(300), old=range(300), **noise).changed(
        model={"leave_out": [("old", 1)]}
    )
    back = storage.from_link(storage.to_link(scene)[0])
    assert list(back.data.table.columns) == ["X", "y", "old"] and back.problem().rows == scene.problem().rows


def test_a_link_without_its_data_opens_only_on_that_data():
    x = np.random.RandomState(0).rand(3000)
    scene = own(x=x, y=x**2)
    link, travels = storage.to_link(scene)
    assert not travels and storage.from_link(link, scene.data.table) == scene
    with pytest.raises(storage.MissingData, match=r"mine\.csv"):
        storage.from_link(link, own(x=x, y=x**3).data.table)
