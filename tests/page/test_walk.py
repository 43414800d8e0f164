"""A random walk over all the page's controls and the player's actions. Visitor checks every picture.

To explore further, set GDVIZ_WALK_FROM to another first seed.
"""

import os
import random
import tomllib

import pytest

from gdviz import storage
from gdviz.lessons.lesson import to_file
from gdviz.session.session import EDITS
from tests.page.files import ODD
from tests.page.visitor import HOSTILE, Visitor

ACTIONS = 100
FIRST_SEED = int(os.environ.get("GDVIZ_WALK_FROM", 0))
NUMBERS = ["0.1", "0,5", "1", "2", "3", "0", "-1", "8/17", "1e-7", "1e9", "1e300", "1e-300", "0.99", "1,000"]
LISTS = ["1 2", "−4; 2", "0,0", "1, 2, 3", "-2, 2; -1, 3", "1e90 -1e90", "0 1e-30 0 1e30", "1 2\n2 5\n3 1"]
NONSENSE = ["", " ", "nan", "inf", "1/0", "random", ";", "٣", "9" * 400, HOSTILE]
LOSSES = [
    "x^2",
    "x + y",
    "abs(x) + abs(y)",
    "ln(x)",
    "sqrt(x*y)",
    "(x - y)^2",
    "1/x",
    "exp(x^2)",
    "a_b_^2",
    "9^9^9",
]
MODELS = ["a*x", "a + b*x + c*x^2", "a*exp(b*x)", "a*b*x", "ln(a*x)", "x", "a*(x"]


def typed(label, dice):
    fitting = NUMBERS
    if label in ("Loss", "Model ŷ"):
        fitting = LOSSES if label == "Loss" else MODELS
    elif label.startswith(("Start", "Window", "Or your own", "Predict")):
        fitting = LISTS + NUMBERS[:4]
    elif label.startswith("Paste"):
        fitting = [each for each in ODD if isinstance(each, str)]
    return dice.choice(fitting if dice.random() < 0.8 else NONSENSE + LISTS)


def a_value(control, dice):
    options = [value for value, _ in control["options"]]
    match control["type"]:
        case "select":
            return dice.choice(options)
        case "multiselect":
            return dice.sample(options, dice.randint(0, len(options)))
        case "integer":
            return dice.choice([-1, 0, 1, 2, 3, 7, 30, 60])
        case "text" | "area":
            return typed(control["label"], dice)
        case "table":
            return [[name, cells[1:]] for name, cells in control["value"]]
    return not control["value"]


def use_a_control(visitor, dice):
    usable = [each for each in visitor.controls if each["id"] and each["type"] != "file"]
    usable = [each for each in usable if not each["id"].endswith(".html")]  # these take long
    weights = [
        4
        if each["label"] in ("Data", "Solver", "Model", "Show all settings", "Add this scene as a step")
        else 1
        for each in usable
    ]
    (control,) = dice.choices(usable, weights)
    value = a_value(control, dice)
    print(control["id"], repr(value)[:80])
    file = visitor.set(control["id"], value).head.get("download")
    return visitor.send("downloaded", id=file["id"]) if file else visitor


def drop_a_file(visitor, dice):
    content = dice.choice([*ODD, storage.to_file(visitor.scene)])
    print("drop", repr(content)[:80])
    return visitor.upload(dice.choice(["mine.csv", "House prices", HOSTILE]), content)


def a_look(visitor, dice):
    choices = {
        "step": [0, 1, 5, 10_000, None],
        "enlarged": [None, "contour"],
        "theme": ["light", "dark"],
        "hands": [None, "line", "points"],
        "zoom": [1],
        "camera": [{"eye": [1, dice.random(), 1]}],
        "new_x": [typed("Predict", dice)],
    }
    name = dice.choice(list(choices))
    return {name: dice.choice(choices[name])}


def player_actions(visitor, dice):
    """All that the player can ask for. Some no longer fit the scene, as when they cross with a change."""
    spot = {"x": dice.uniform(-1, 1), "y": dice.uniform(-1, 1)}
    rate, row = 10 ** dice.uniform(-4, 1), dice.randrange(8)
    return [
        {"do": "change", "run": {"lr": typed("Rate", dice)}},
        {"do": "change", "run": {"lr": rate}},
        {"do": "change", "view": a_look(visitor, dice)},
        {"do": "change", "view": {"panel": dice.choice(visitor.head["tabs"])[0]}},
        {"do": "place", **spot},
        {"do": "place_line", "x": [0, dice.choice([0, 3])], "y": [spot["y"], row], "merge": row < 2},
        {"do": "edit_point", **dice.choice([{"row": row}, {"row": row, **spot}, {"row": None, **spot}])},
        *({"do": name} for name in ("pin", "pin", "compare_rates", "follow", "undo")),
        *(
            {"do": name, "id": dice.choice([*visitor.head["pins"], {"id": ""}])["id"]}
            for name in ("unpin", "swap")
        ),
        {"do": "pick", "run": {"lr": rate, "steps": 20}},
        {"do": "rate", "lr": rate, "step": dice.choice([None, 0, 3, 10])},
        *(
            {"do": "penalty", "name": each["name"], "strength": dice.choice(each["stops"])}
            for each in visitor.head["penalties"]
        ),
        *({"do": "turn_page", "by": by} for by in (1, 1, 1, -1) if visitor.head["lesson"]),
        *({"do": "cure", **cure} for cure in visitor.part("cures")),
        *list(visitor.offers.values()) * 8,
    ]


def use_the_player(visitor, dice):
    action = dice.choice(player_actions(visitor, dice))
    print(action)
    return visitor.send(**action)


def draft_of(visitor):
    draft = visitor.session.draft
    return draft.steps and tomllib.loads(to_file(draft.lesson()).decode(), parse_float=str)


def reload(visitor, dice):
    print("reload")
    again = visitor.reload()
    assert again.scene == visitor.scene and again.part("live") == visitor.part("live")
    assert again.head["lesson"] == visitor.head["lesson"]
    assert [*again.options("lesson").values()] == [*visitor.options("lesson").values()]
    assert [*again.session.own] == [*visitor.session.own] or again.head["lesson"]
    assert draft_of(again) == draft_of(visitor)
    return again.unfold() if dice.random() < 0.5 else again


def keep_it_quick(visitor):
    """Short runs, and a panel that closes soon, leave time for more actions."""
    if visitor.scene.run.steps > 60:
        visitor.send("change", run={"steps": 30})
    if visitor.scene.view.panel in ("rates", "momentum", "basins"):
        visitor.send("change", view={"panel": None})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + 8))
def test_no_sequence_of_actions_breaks_the_page(seed, caplog):
    dice, visitor = random.Random(seed), Visitor(thorough=True)
    for _ in range(ACTIONS):
        keep_it_quick(visitor)
        (move,) = dice.choices([use_a_control, use_the_player, drop_a_file, reload], [50, 40, 7, 6])
        visitor = move(visitor, dice)
        assert not [record for record in caplog.records if record.name.startswith("gdviz")]
    assert b"</html>" in visitor.unfold().download("This picture as HTML")


def test_the_walk_knows_every_action():
    visitor = Visitor().send("change", run={"lr": 1})
    assert {action["do"] for action in player_actions(visitor, random.Random(0))} >= set(EDITS)
