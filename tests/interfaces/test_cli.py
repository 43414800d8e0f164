"""The command line: the API's numbers, exit code 2 for bad input, and files that are whole or untouched."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import gdviz
from gdviz.cli import main
from gdviz.lessons import lessons
from tests.interfaces.test_saved import FIXTURES, SAVED
from tests.page import files

TABLE = {"Area": [1.0, 2, 3, 4, 6, 7], "rooms": [1, 3, 2, 5, 4, 4], "price": [2.0, 4.5, 5, 9, 11, 15]}
TABLE["sold"] = ["no", "yes", "no", "yes", "no", "yes"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(TABLE).to_csv("houses.csv", index=False)
    Path("two.csv").write_text(files.PLAIN)


def cli(line, *more):
    return CliRunner().invoke(main, [*line.split(), *map(str, more)], catch_exceptions=False)


def summary(line, *more):
    result = cli(f"run --json {line}", *more)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("line", "problem", "options"),
    [
        ("", lambda: gdviz.linear(TABLE, "Area", "price"), {}),
        (
            "--lr 0,01 --start −4; 0,5",
            lambda: gdviz.linear(TABLE, "Area", "price"),
            {"lr": 0.01, "start": [-4, 0.5]},
        ),
        ("--lr 50 --start -4 2", lambda: gdviz.linear(TABLE, "Area", "price"), {"lr": 50, "start": [-4, 2]}),
        (
            "--x rooms --solver adam --beta 0.5 --scaling standardize --loss sse --start random --seed 4",
            lambda: gdviz.linear(TABLE, ["Area", "rooms"], "price", scaling="standardize", loss="sse"),
            {"solver": "adam", "beta": 0.5, "start": "random", "seed": 4},
        ),
        (
            "--solver sgd --batch-size 2 --order fixed --degree 2 --no-intercept --steps 9",
            lambda: gdviz.linear(TABLE, "Area", "price", degree=2, intercept=False),
            {"solver": "sgd", "batch_size": 2, "order": "fixed", "steps": 9},
        ),
        (
            "--validation 0.3 --patience 2",
            lambda: gdviz.linear(TABLE, "Area", "price", validation=0.3),
            {"patience": 2},
        ),
        (
            "--loss huber --delta 0.5 --solver bfgs",
            lambda: gdviz.linear(TABLE, "Area", "price", loss="huber", delta=0.5),
            {"solver": "bfgs"},
        ),
        (
            "--lasso 0.1 --scaling minmax --solver proximal --clip 2 --rate-changes 10:0.25 50:1/8",
            lambda: gdviz.linear(TABLE, "Area", "price", lasso=0.1, scaling="minmax"),
            {"solver": "proximal", "clip": 2, "rate_changes": [(10, 0.25), (50, 0.125)]},
        ),
        (
            "--x sold --loss mae --schedule warmup_cosine --period 20 --rate-changes 5:1 --rate-changes none",
            lambda: gdviz.linear(TABLE, ["Area", "sold"], "price", loss="mae"),
            {"schedule": "warmup_cosine", "period": 20},
        ),
        (
            "--logistic --y rooms --positive 4 --ridge 0.1",
            lambda: gdviz.logistic(TABLE, "Area", "rooms", positive=4, ridge=0.1),
            {},
        ),
        ("--logistic --y sold", lambda: gdviz.logistic(TABLE, "Area", "sold"), {}),
        ("--model a*x^b", lambda: gdviz.curve(TABLE, "Area", "price", model="a*x^b"), {}),
    ],
)
def test_json_is_the_apis_summary(line, problem, options):
    assert summary(f"houses.csv --x area --y price {line}") == gdviz.descend(problem(), **options).summary()


def test_of_two_columns_the_first_is_x_unless_told_otherwise():
    assert "mark on hours: 4 rows used" in cli("run two.csv").stdout
    assert "hours on mark" in cli("run two.csv --y hours").stdout
    assert "price on Area, rooms" in cli("run --y price --x area rooms houses.csv").stdout


def test_a_run_that_diverges_exits_0_and_suggests_a_cure():
    result = cli("run --example five --lr 1e200")
    assert (
        (result.exit_code, result.stderr) == (0, "")
        and "Diverging" in result.stdout
        and "try" in result.stdout
    )


def test_the_report_says_how_the_file_was_read():
    Path("german.csv").write_text("a;b\n1,5;2\n2;3,5\n4;7\n")
    assert "A comma is the decimal mark" in cli("run german.csv").stdout


def test_a_typed_loss():
    assert summary("--formula (x-3)^2 --start 0,5 --lr 0.25 --steps 1")["weights"] == [1.75]


@pytest.mark.parametrize("name", SAVED)
def test_a_scene_is_a_file_to_run(name):
    assert summary("", FIXTURES / f"{name}.gdviz.json")["weights"] == pytest.approx(SAVED[name]["weights"][0])


def test_a_written_scene_runs_again_and_flags_overrule_it():
    first = summary("houses.csv --solver momentum --beta 0.3 --start random --scene s.json")
    assert summary("s.json") == first == summary("s.json --solver Momentum --degree 1")
    assert summary("s.json --steps 3")["steps"] == 3
    assert summary("s.json --solver newton")["lr"] == 1


@pytest.mark.parametrize("kind", ["curve", "formula"])
@pytest.mark.parametrize("name", ["scaling", "degree", "ridge"])
def test_a_scene_refuses_what_the_flags_refuse(kind, name):
    model = {"kind": kind, "text": "a*x", name: "center" if name == "scaling" else 2}
    Path("s.json").write_text(json.dumps({"format": "gdviz scene", "version": 2, "model": model}))
    source = "two.csv --model" if kind == "curve" else "--formula"
    refusal = cli("run s.json").stderr
    assert "does not apply" in refusal
    assert cli(f"run {source} a*x --{name} {model[name]}").stderr == refusal.replace(name, f"--{name}")


def test_the_outputs_are_the_apis():
    assert cli("run two.csv --steps 5 --html a.html --csv a.csv --script a.py").exit_code == 0
    run = gdviz.descend(gdviz.linear(gdviz.read_table("two.csv"), "hours", "mark"), steps=5)
    assert (Path("a.csv").read_text(), Path("a.py").read_text()) == (run.csv(), run.script())
    page = Path("a.html").read_text(encoding="utf-8")
    assert page.rstrip().endswith("</html>") and "hours" in page and "<script src" not in page


def test_lessons_are_listed_by_name_and_exported():
    assert [line.split()[0] for line in cli("lessons").stdout.splitlines()] == list(lessons())
    Path("mine.toml").write_text('title = "Mine"\n[[steps]]\nask = "Why is it so?"\n')
    assert cli("lessons mine.toml --html out.html").exit_code == 0
    assert "Why is it so?" in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run", "Give one of"),
        ("run two.csv --example five", "Give one of"),
        ("run nowhere.csv", "does not exist"),
        ("run .", "directory"),
        ("run empty.csv", "empty"),
        ("run dates.csv", "day_first"),
        ("run marks.txt", "decimal"),
        ("run cut.json", "not a whole gdviz scene"),
        ("run lesson.toml", "is a lesson"),
        ("run two.csv --x weight", "no column"),
        ("run two.csv --lr fast", "learning rate"),
        ("run two.csv --lr -1", "above 0"),
        ("run two.csv --steps 1000000", "steps"),
        ("run two.csv --solver adma", "Did you mean adam"),
        ("run two.csv --beta 0.5", "no beta"),
        ("run two.csv --start 1 2 3", "needs 2 numbers"),
        ("run two.csv --separator x", "separator"),
        ("run two.csv --logistic", "exactly two"),
        ("run two.csv --patience 3", "validation"),
        ("run houses.csv --logistic --loss mse", "--loss does not apply"),
        ("run two.csv --delta 2", "no delta"),
        ("run two.csv --model a*x --scaling center", "--scaling does not apply"),
        ("run --formula x^2 --x a", "--x does not apply"),
        ("run --example five --skip 2", "--skip does not apply"),
        ("run --example five --data-seed 2", "--data-seed does not apply"),
        ("run two.csv --data-rows 2", "--data-rows does not apply"),
        ("run two.csv --positive 2", "--positive does not apply"),
        ("run two.csv --rate-changes 10", "a step and a rate"),
        ("run --example six", "no example"),
        ("run --formula x^", "something is missing"),
        ("run two.csv --csv two.csv", "overwrite"),
        ("run two.csv --csv out --html ./out", "overwrite"),
        ("run two.csv --csv out.csv --html no/out.html", "no folder"),
        ("run two.csv --solver adam --csv out.csv --script out.py", "A script is made for"),
        ("run two.csv --fast", "No such option"),
        ("lessons nothing --html out.html", "no lesson"),
        ("lessons lesson.toml --html lesson.toml", "overwrite"),
        ("lessons lesson.toml", "both"),
        ("serve --port 0", "port"),
    ],
)
def test_bad_input_exits_2_names_the_cause_and_writes_nothing(line, cause):
    given = {"empty.csv": "", "dates.csv": files.TWO_WAY_DATES, "marks.txt": files.TWO_WAY_NUMBERS}
    for name, text in (given | {"cut.json": '{"format": "gd', "lesson.toml": "[[steps]]\n"}).items():
        Path(name).write_text(text)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli(line)
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_reading_options_settle_an_ambiguous_file():
    Path("dates.csv").write_text(files.TWO_WAY_DATES)
    assert summary("dates.csv --day-first no")["optimum"]["coefficients"] == pytest.approx([3, 2])


@pytest.mark.parametrize("switch", ["--no-header", "--header no", "--header=False"])
def test_a_switch_may_take_a_value(switch):
    Path("numbers.csv").write_text("1,2\n2,4\n3,7\n")
    assert summary(f"{switch} numbers.csv")["rows_used"] == 3
    assert summary("--header numbers.csv")["rows_used"] == 2


def test_a_question_comes_with_the_flags_that_answer_it():
    Path("dates.csv").write_text(files.TWO_WAY_DATES)
    answers = [line.split(": ")[-1] for line in cli("run dates.csv").stderr.splitlines()[1:]]
    assert len({summary(f"dates.csv {answer}")["optimum"]["coefficients"][1] for answer in answers}) == 2


@pytest.mark.parametrize(
    ("content", "said", "remedy", "rows"),
    [
        (b"x,y\n1,2.5\n2,4\n3,7\n5,8\n11,21.5\n", "Skipped line 6", "--keep-totals", (4, 5)),
        (b"x,y\n1,2\n2,4\n3,7\n4,-999\n5,8\n", "1 row left out", "--keep-codes", (4, 5)),
        (b"x,y\n1,2\n2,40\n3,70\n4,999\n5,180\n", "is 999 in 1 row", "--leave-out y 999", (5, 4)),
        ("вес,рост\n1,2\n2,4\n3,7\n".encode("cp1251"), "not Unicode", "--encoding cp1251", (3, 3)),
        (b"x,1,2,3,4,5\ny,2,4,5,8,9\n", "transposed", "--no-transpose", (5, 2)),
    ],
)
def test_what_the_reader_did_is_reported_with_the_flag_that_overrules_it(content, said, remedy, rows):
    Path("mine.csv").write_bytes(content)
    report = cli("run mine.csv").stdout
    assert said in report and f": {remedy}\n" in report and said in cli("run mine.csv --json").stderr
    assert (summary("mine.csv")["rows_used"], summary(f"mine.csv {remedy}")["rows_used"]) == rows


def test_the_datas_seed_is_apart_from_the_runs():
    def optimum(flags):
        return tuple(summary(f"--example line {flags}")["optimum"]["coefficients"])

    assert optimum("--data-seed 1") == optimum("--data-seed 1 --seed 2") != optimum("--data-seed 2")
    assert optimum("--data-noise 0 --data-slope -3 --data-intercept 5") == pytest.approx((5, -3))
    assert "--data-seed" in cli("run --example line --seed 1").stderr


def test_a_dash_is_standard_input():
    assert cli("run --scene s.json two.csv").exit_code == 0
    for name in ("two.csv", "s.json"):
        piped = CliRunner().invoke(
            main, ["run", "--json", "--x", "hours", "-"], input=Path(name).read_bytes()
        )
        assert json.loads(piped.stdout) == summary("two.csv")


def test_a_flag_that_changes_nothing_is_pointed_out():
    assert cli("run two.csv --solver bfgs --lr 1").stderr == "gdviz: --lr has no effect on this run.\n"


def test_the_report_gives_the_variables_and_the_validation_loss():
    assert "Weights: a, b. Data: hours" in cli("run two.csv --model b+a*hours").stdout
    assert "Variables: x, y" in cli("run --formula xy+x^2+y^2").stdout
    line = "houses.csv --x area --y price --validation 0.3"
    printed = re.search(r"\nvalidation +loss (\S+)", cli(f"run {line}").stdout)[1]
    assert float(printed) == pytest.approx(summary(line)["validation_loss"], rel=1e-5)


@pytest.mark.parametrize(
    "line",
    [
        "--example five --lr 0.6",
        "--example five --lr 1e-4 --start random --seed 2",
        "--example houses --solver adam --beta 0.8",
        "--example houses --solver momentum --beta 0.99 --lr 1 --start -1e5 3",
        "--example far_row --solver sgd --order random --lr 0.003",
        "--example classes --lr 100",
        "--example classes --data-noise 0",
        "--example line --data-outliers 2 --lr 0.001",
        "--example five --lr 0.1 --rate-changes 3:0.2 10:0.9",
        "--example line --lasso 0.5 --lr 3 --clip 100",
        "--example decay --solver rmsprop --beta2 0.9 --lr 3",
        "--example wave --start 0.5 4",
        "--formula x^4-x^2+y^2 --start 0 1 --lr 0.1",
        "houses.csv --x area rooms --y price --loss sse --lr 3",
    ],
)
def test_a_cures_flags_give_the_run_that_was_tested(line, monkeypatch):
    def remember(run, cures=gdviz.Run.cures):
        offered = cures(run)
        tested.extend(run.cured(cure).summary() for cure in offered)
        return offered

    tested = []
    monkeypatch.setattr(gdviz.Run, "cures", remember)
    pasted = re.findall(r"by adding +(--.+)", cli(f"run {line}").stdout)
    assert tested and [summary(line, *shlex.split(flags)) for flags in pasted] == tested


def test_several_lessons_are_exported_as_one_deck():
    for name in ("One", "Two"):
        Path(f"{name}.toml").write_text(f'title = "{name}"\n[[steps]]\nask = "Why {name}?"\n')
    assert cli("lessons One.toml Two.toml --html out.html").exit_code == 0
    assert all(f"Why {name}?" in Path("out.html").read_text(encoding="utf-8") for name in ("One", "Two"))
