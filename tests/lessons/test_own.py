"""A lecturer's own lesson: saved, opened again, written by hand, or damaged."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from gdviz import limits, storage
from gdviz.data.table import Table
from gdviz.errors import InputError
from gdviz.exports import standalone
from gdviz.lessons.facts import FACTS
from gdviz.lessons.lesson import MOST_CELLS, Lesson, from_file, is_lesson, step_from, to_file
from gdviz.scene import Scene
from gdviz.views.stage import Stage
from tests.lessons.reading import read

SAVED = (Path(__file__).parent / "fixtures" / "saved.toml").read_bytes()
MANUAL = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
NOTES = (
    "**Bold** [link](x) <b>&amp;</b> </script><!-- {braces} {0} \\frac{a}{b} $y$ \"\"\" ''' ✓\n\n\tnext line"
)
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def own_scenes():
    frame = {
        "hours.slept": [5, 6.5, None, 8, 7, 0.1 + 0.2],
        'mark "%"': [50, 61, 70, 83, None, 20],
        "group": ["a", None, "b", "a", "b", "a"],
        "day": np.array(["2024-01-01", "NaT", *(f"2024-01-0{day}" for day in "3456")], "datetime64[us]"),
    }
    model = {"x": ["hours.slept"], "y": 'mark "%"'}
    first = Scene.of(data={"table": Table("marks.csv", frame)}, model=model, run={"lr": 0.01}).resolve()
    second = first.replace(pins=[first.as_pin()]).changed(
        run={"solver": "momentum", "lr": 0.02, "steps": 400},
        view={"step": 7, "camera": {"eye": [1, 2, 0.5]}, "panel": "race", "notation": "theta"},
    )
    return [first, second]


def told(lesson, beat):
    scene = lesson.scene_at(beat)
    return lesson.caption(beat, scene, scene)


def by_hand(*steps, top='title = "Mine"'):
    return "\n[[steps]]\n".join([top, *(f'ask = "Why?"\n{step}' for step in steps)]).encode()


@pytest.mark.parametrize(
    "more", [[], [Scene().resolve(), Scene.of(model={"kind": "formula", "text": "x^2 + 3y^2"}).resolve()]]
)
def test_saved_scenes_and_notes_come_back_as_they_were(more):
    scenes = own_scenes() + more
    lesson = Lesson.of(title=NOTES, steps=[step_from(scene, NOTES, NOTES) for scene in scenes])
    raw = to_file(lesson)
    assert is_lesson(raw) and not storage.is_scene(raw) and to_file(lesson) == raw
    assert raw.count(b"marks.csv") == (2 if more else 1)  # a table that all steps share is stored once
    opened = from_file(raw)
    linked = Lesson.of(**storage.unpack(storage.pack(opened.model_dump())))
    for copy in (lesson, opened, linked, from_file(to_file(opened))):
        for index, scene in enumerate(scenes):
            assert copy.scene_at(2 * index + 1) == scene
            assert copy.scene_at(2 * index) == scene.changed(view={"step": 0})
            assert copy.steps[index].verdict == Stage.of(scene).live.verdicts[0]
        assert (copy.title, told(copy, 1)["ask"], told(copy, 1)["why"]) == (NOTES, NOTES, NOTES)


@pytest.mark.slow
@pytest.mark.parametrize("run", [{}, {"solver": "sgd", "steps": 20_000}])
def test_one_picture_is_exported_in_under_3_mb(run):
    page = standalone.of_stage(Stage.of(Scene.of(data={"example": "line"}, run=run).resolve()))
    assert len(standalone.in_a_frame(page).encode()) < 3_000_000


@pytest.mark.slow
def test_notes_stay_text_in_an_exported_page():
    def page(words):
        return standalone.of_lesson(
            Lesson.of(title=words, steps=[step_from(Scene().resolve(), words, words)])
        )

    marked_up, plain = page(NOTES), page("plain")
    assert [marked_up.count(tag) for tag in ("</script>", "<!--", "<b>")] == [
        plain.count(tag) for tag in ("</script>", "<!--", "<b>")
    ]


@pytest.mark.parametrize("raw", [SAVED, b"\xef\xbb\xbf" + SAVED.replace(b"\n", b"\r\n")])
def test_a_file_saved_in_format_1_still_opens(raw):
    lesson = from_file(raw)
    assert is_lesson(raw) and lesson.version == 2
    for beat, scene in zip((1, 3), own_scenes(), strict=True):
        assert (lesson.scene_at(beat).data, lesson.scene_at(beat).run) == (scene.data, scene.run)
    assert [Stage.of(lesson.scene_at(beat)).live.verdicts[0] for beat in (1, 3)] == [
        step.verdict for step in lesson.steps
    ]
    assert told(lesson, 0)["ask"] == "Is η = 0.01 safe?" and told(lesson, 3)["atOnce"]
    assert ["".join(line) for line in told(lesson, 3)["notes"]] == NOTES.split("\n\n")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("From $5 to $10, or 5$/6$", "From $5 to $10, or 5$/6$"),
        (r"$$ and $$, \$ and ${rate}$", r"$$ and $$, \$ and $0.1$"),
        (r"$5 buys $\frac{a}{b}$", "$5 buys a/b"),
    ],
)
def test_dollar_signs_in_format_1_are_plain_unless_they_hold_latex(typed, shown):
    lesson = from_file(by_hand(f"why = '{typed}'\nscene.run.lr = 0.1"))
    for copy in (lesson, from_file(to_file(lesson))):
        assert read(*told(copy, 1)["notes"]) == shown


def test_the_manuals_example_is_a_lesson():
    example, _ = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    lesson = from_file(example.encode())
    for index, step in enumerate(lesson.steps):
        caption = told(lesson, 2 * index + 1)
        assert not set("{$") & set("".join(map(read, [caption["question"], *caption["notes"]])))
        assert Stage.of(lesson.scene_at(2 * index + 1)).live.verdicts == [step.verdict]


def test_the_manual_lists_every_fact():
    docs = Path(__file__).parents[2] / "docs"
    pages = "".join(page.read_text(encoding="utf-8") for page in docs.glob("*.md"))
    assert [name for name in FACTS if f"`{{{name}}}`" not in pages] == []


@pytest.mark.parametrize("version", [1, 2])
def test_layers_win_setting_by_setting_and_empty_text_takes_one_back(version):
    top = f'version = {version}\ntitle = "A"\n[scene]\nrun = {{ lr = 0.1, steps = 9 }}\nmodel.loss = "mse"'
    step = (
        'scene.run.lr = 0.2\nscene.view.enlarged = "loss"\nreveal.view.enlarged = ""\nreveal.model.loss = ""'
    )
    asked, revealed = map(from_file(by_hand(step, top=top)).scene_at, (0, 1))
    assert (asked.run.lr, asked.run.steps, asked.view.enlarged, asked.model.loss) == (0.2, 9, "loss", "mse")
    assert (revealed.run.lr, revealed.view.enlarged, revealed.model.loss) == (0.2, None, "half_mse")
    assert (asked.view.step, revealed.view.step) == (0, None)


def test_the_numbers_keep_to_the_script_when_the_lecturer_strays():
    lesson = from_file(by_hand('why = "{lr} = {rate}"\nscene.run.lr = 0.1'))
    scripted = lesson.scene_at(1)
    turned = lesson.caption(1, scripted, scripted.changed(view={"notation": "b", "step": 3}))
    strayed = lesson.caption(1, scripted, scripted.changed(run={"lr": 0.3}))
    assert (turned["why"], turned["strayed"]) == ("α = 0.1", False)
    assert (strayed["why"], strayed["strayed"]) == ("η = 0.1", True)


@pytest.mark.parametrize(
    ("raw", "complaint"),
    [
        (b"\xff\xfe", "not valid TOML in UTF-8"),
        (by_hand("why = oops"), r"not valid TOML.*line 4"),
        (by_hand("scene = " + "[" * 5000), "not valid TOML"),
        (by_hand("", top="version = 3"), "newer gdviz"),
        (by_hand("", top=""), "title is missing"),
        (by_hand(), "steps is missing"),
        (by_hand("", "wy = 1"), "no setting called wy"),
        (by_hand("", 'verdict = "convreged"'), "verdict cannot be 'convreged'"),
        (by_hand("", "scene.run.lr = -1"), "Step 2 .* learning rate cannot be -1"),
        (by_hand("", "reveal.run.start = [1, 2, 3]"), "Step 2 .* start has 3 numbers"),
        (by_hand("", 'scene.model.y = "price"'), "Step 2 .*price"),
        (by_hand("", 'scene.model = { kind = "formula", text = "open(1)" }'), "Step 2 .*open"),
        (by_hand("", "scene.data.table.columns = { x = [1], y = [1, 2] }"), "Step 2 .* differ in length"),
        (by_hand("", 'scene.data.table = "marks.csv"'), "Step 2 .*table cannot be 'marks.csv'"),
        (b"#" * (limits.LESSON_BYTES + 1), "Too many bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_slip_is_named_when_the_file_is_opened(raw, complaint):
    with pytest.raises(InputError, match=complaint):
        from_file(raw)


def test_a_table_too_large_to_save_is_refused_when_it_is_added():
    column = np.arange(MOST_CELLS // 2 + 1)
    scene = Scene.of(data={"table": Table("large", {"x": column, "y": column})})
    with pytest.raises(InputError, match="smaller table"):
        step_from(scene, "", "")


def opens_or_is_refused(raw):
    with suppress(InputError):
        lesson = from_file(raw)
        for beat in range(lesson.beats):
            json.dumps(told(lesson, beat), allow_nan=False)
        assert from_file(to_file(lesson)).scene_at(1) == lesson.scene_at(1)


@pytest.mark.slow
@seeded
@given(
    st.integers(0, len(SAVED)),
    st.integers(0, 40),
    st.binary(max_size=3) | st.sampled_from([b"9", b'"', b"\n"]),
)
def test_damaged_bytes_give_a_lesson_or_a_complaint(at, lost, gained):
    opens_or_is_refused(SAVED[:at] + gained + SAVED[at + lost :])


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [found for key, child in children for found in [(*path, key), *places(child, (*path, key))]]


WORDS = st.sampled_from(
    ["", "self", "cls", "data", "run", "view", "step", "table", "start", "{loss@9}", "random"]
)
VALUES = st.recursive(
    st.booleans() | st.integers(-2, 9) | st.just(10**400) | st.floats() | st.dates() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.slow
@settings(seeded, max_examples=500)
@given(st.sampled_from(places(tomllib.loads(SAVED.decode()))), VALUES)
def test_any_value_in_any_place_gives_a_lesson_or_a_complaint(place, value):
    node = document = tomllib.loads(SAVED.decode())
    for key in place[:-1]:
        node = node[key]
    node[place[-1]] = value
    opens_or_is_refused(tomli_w.dumps(document).encode())
