"""A log in the session, in links and files, and on the command line."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from gdviz import storage
from gdviz.cli.commands import main
from gdviz.views.stage import Stage
from tests.page.visitor import Visitor
from tests.replay.loops import DATA, X, Y, loop, printed

BROKEN = printed(loop(0.01, keep=1))


def dropping(*texts):
    visitor = Visitor()
    for text in texts:
        visitor.send("set", id="file", value=("file.csv", text.encode()))
    return visitor


def title(visitor):
    return visitor.part("live")["runs"][0]["title"]


def test_a_dropped_log_is_drawn_beside_the_correct_run_in_its_own_convention():
    visitor = dropping(DATA, BROKEN)
    stage = Stage.of(visitor.scene)
    assert title(visitor) == "Your code has a mistake." and visitor.part("live")["runs"][0]["parts"] == 2
    assert (visitor.scene.model.loss, visitor.scene.run.lr) == ("mse", 0.01)
    assert np.allclose(stage.live.trace.weights[:, 0], loop(0.01, keep=1)[:, :2], atol=1e-4)
    assert np.allclose(stage.pinned[0].trace.weights[:, 0], loop(0.01)[:, :2])


def test_a_change_keeps_the_log_as_a_pin_and_a_swap_brings_it_back():
    visitor = dropping(DATA, BROKEN).send("change", run={"lr": 0.1})
    assert not visitor.scene.run.log and [pin["label"][:9] for pin in visitor.head["pins"]] == ["your code"]
    assert title(visitor.send("swap", id=visitor.head["pins"][0]["id"])) == "Your code has a mistake."


def test_the_stated_rate_finds_a_missing_mean():
    visitor = dropping(DATA, printed(loop(0.03), "step {t}: w={w}, b={b}"))
    assert title(visitor) == "Your code is right."
    assert title(visitor.send("set", id="log.lr", value="0,001")) == "Your code has a mistake."


def test_a_run_on_standardized_columns_switches_the_scaling():
    visitor = dropping(DATA, printed(loop(0.1, x=(X - X.mean()) / X.std(), y=Y)))
    assert visitor.scene.model.scaling == "standardize" and "scaling" in visitor.said


def test_a_log_that_does_not_fit_changes_nothing_and_can_be_read_as_data():
    visitor = dropping(DATA, "step,w0,w1,w2,loss\n0,1,2,3,4\n1,2,3,5,3\n2,3,3,4,1")
    assert "3 weights in each row" in visitor.said and visitor.scene.problem().rows == len(X)
    action = dict(visitor.offers["Read it as data"])
    assert visitor.send(action.pop("do"), **action).scene.problem().rows == 3


@pytest.mark.slow
@pytest.mark.parametrize("steps", [40, 3000])
def test_links_and_files_hold_the_log(steps):
    scene = dropping(DATA, printed(loop(0.01, steps, keep=1), "step {t}: w={w}, b={b}")).scene
    assert storage.from_file(storage.to_file(scene)) == scene
    link, is_whole = storage.to_link(scene)
    linked = Stage.of(storage.from_link(link)).live
    assert is_whole and linked.finding.mistake == "accumulated_gradient"
    assert np.allclose(linked.trace.weights, Stage.of(scene).live.trace.weights, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows", [loop(0.01, keep=1), loop(3, 400), loop()[[5] * 9], loop()[::-1] ** 2], ids=range(4)
)
def test_every_tab_opens_on_a_log(rows):
    visitor = dropping(DATA, printed(rows))
    assert visitor.scene.run.log
    for name, _ in visitor.head["tabs"]:
        assert visitor.send("change", view={"panel": name}).part("panel") and "fault" not in visitor.said
    assert visitor.part("cures") is not None and visitor.part("rateGrid")


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(DATA)
    (tmp_path / "log.txt").write_text(BROKEN)
    return lambda line, **more: CliRunner().invoke(main, line.split(), **more)


def test_the_command(command):
    assert "optimizer.zero_grad()" in command("replay log.txt data.csv").stdout
    summary = json.loads(command("replay - data.csv --loss mse --lr 0.01 --json", input=BROKEN).stdout)
    assert (summary["mistake"], summary["lr"], summary["logged_loss"]) == (
        "accumulated_gradient",
        0.01,
        "right",
    )
    refused = command("replay log.txt data.csv --degree 3")
    assert refused.exit_code == 2 and "2 weights in each row" in refused.stderr
    assert "give one of DATA" in command("replay log.txt").stderr


def test_the_command_takes_every_column_if_the_log_has_a_weight_for_each(command, tmp_path):
    (tmp_path / "wide.csv").write_text("a,b,y\n1,2,3\n2,1,5\n4,3,4\n0,1,1\n")
    command("run wide.csv --x a --x b --y y --lr 0.05 --solver momentum --csv steps.csv")
    summary = json.loads(command("replay steps.csv wide.csv --y y --json").stdout)
    assert (summary["mistake"], summary["solver"], summary["lr"]) == (None, "momentum", 0.05)


@pytest.mark.slow
def test_the_commands_exports(command, tmp_path):
    assert command("replay log.txt data.csv --html a.html --csv a.csv --scene a.json").exit_code == 0
    assert "correct code" in (tmp_path / "a.html").read_text()
    assert np.allclose(
        np.loadtxt("a.csv", delimiter=",", skiprows=1)[:, 1:3], loop(0.01, keep=1)[:, :2], atol=1e-4
    )
    assert json.loads(command("run a.json --json").stdout)["mistake"] == "accumulated_gradient"


def test_another_model_keeps_the_log_and_no_stale_correct_run():
    scene = dropping(DATA, BROKEN).send("change", model={"degree": 2}).scene
    assert [(pin.model.degree, bool(pin.run.log)) for pin in scene.pins] == [(1, True)]
    scene = dropping(DATA, BROKEN).send("change", model={"loss": "half_mse"}).scene
    assert [(pin.model.loss, pin.run.lr) for pin in scene.pins] == [("half_mse", 0.02)]
