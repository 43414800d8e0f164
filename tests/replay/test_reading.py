import numpy as np
import pytest

import gdviz
from gdviz.replays.reading import from_file, is_log
from tests.replay.loops import DATA, loop, printed, problem

ROWS = loop()
PRINTED = [
    "Iteration {t}: w={w:.4f}, b={b:.4f}, cost={e:.4f}",
    "Epoch [{t}/40], Loss: {e:.4f}, bias: {b:.4f}, weight: {w:.4f}",
    "epoch {t} | loss {e:.4f} | m {w:.4f} | c {b:.4f}",
    "Iteration {t:4}: Cost {e:0.4e}  dj_dw: -6.500e+02, dj_db: -4.000e+02   w: {w: 0.4e}, b:{b: 0.5e}",
    "step {t}: theta = [{b:.4f} {w:.4f}], J = {e:.4f}",
    "step={t} w=tensor([[{w:.4f}]], requires_grad=True) b=tensor([{b:.4f}]) "
    "loss=tensor({e:.4f}, grad_fn=<Mse0>)",
    "2027-01-04 10:00:01,250 INFO iter {t}, w1 = {w:.4f}, w0 = {b:.4f}, MSE = {e:.4f}, lr = 0.02",
    "After {t} iterations b = {b}, m = {w}, error = {e}",
    "Epoch {t}\n  loss: {e:.4f}\n  w: np.float64({w}), b: np.float64({b})",
    "{t}: theta[0]={b:.4f} theta[1]={w:.4f} J(theta)={e:.4f}",
]
TABLES = [
    ("step,w0,w1,loss", "{t},{b},{w},{e}"),
    ("cost;slope;intercept;iteration", "{e};{w};{b};{t}"),
    (",w,b,loss", "{t},{w},{b},{e}"),
    ("epoch\tx\tintercept\tloss\tval_loss", "{t}\t{w}\t{b}\t{e}\t1.5"),
    ("iter,theta,cost", '{t},"[{b} {w}]",{e}'),
]
TEXTS = [f"Training on 30 rows\n{printed(ROWS, line, 2)}\nDone in 2 s" for line in PRINTED]
TEXTS += [f"{head}\n{printed(ROWS, line, 2)}" for head, line in TABLES]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_a_log_is_recognised_and_read(text):
    assert is_log(text.encode())
    log = from_file(problem(), text.encode())
    assert log.at == tuple(range(0, 41, 2))
    assert np.allclose(log.weights, ROWS[::2, :2], atol=1e-4) and np.allclose(
        log.losses, ROWS[::2, 2], atol=1e-3
    )


@pytest.mark.parametrize("line", ["{b} {w}", "[{b}, {w}]", "{t},{e},{b},{w}", "{b:.5f}\t{w:.5f}\t{e:.5f}"])
def test_bare_numbers(line):
    assert np.allclose(from_file(problem(), printed(ROWS, line).encode()).weights, ROWS[:, :2], atol=1e-5)


@pytest.mark.parametrize("head", ["", "step,b,w,loss\n"])
def test_a_file_that_ends_in_nan(head):
    rows = loop(3, 400)
    log = from_file(problem(), (head + printed(rows, "{t},{b},{w},{e}" if head else PRINTED[0])).encode())
    assert log.nan_at == np.isfinite(rows[:, :2]).all(axis=1).argmin()


def test_the_table_of_steps_that_gdviz_writes_is_a_log():
    run = gdviz.descend(problem(scaling="standardize"), steps=20)
    assert is_log(run.csv().encode())
    assert np.allclose(from_file(run.problem, run.csv().encode()).weights, run.weights)


@pytest.mark.parametrize(
    "text",
    [
        DATA,
        "a,b,c,passed\n1,2,3,1\n4,5,6,0",
        "epoch,a,b\n1,2,3\n2,5,6",
        "day,step,cost\n1,2,3\n2,5,6",
        "a,b,cost\n1,2,3\n2,5,6",
        "w1,w2,error\n1,2,3\n2,5,6",
        "steps,weight,cost\n9,2,3\n2,5,6",
        "a,b,c\n1,2,3\n4,5,6",
        "t,b\n1,2\n2,3",
        "w,cost\n1,2\n2,3",
        "steps,weight,calories\n1,2,3\n4,5,6",
        "steps,weight\n1,2\n4,5",
        "epoch,temperature,error\n1,2,3\n4,5,6",
        "weight,cost\n1,2\n3,4",
        "Source: survey of 2020\nx,y\n1,2\n3,4",
        "n = 2\nx,y\n1,2\n3,4",
        "1,2\n3,4",
        "",
    ],
)
def test_data_is_not_taken_for_a_log(text):
    assert not is_log(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("epoch 1 loss 3.2\nepoch 2 loss 2.9", "no weights"),
        ("step 1: w=3.2\nstep 2: w=2.9", r"1 weight in each row \(w\)"),
        ("step 1: w=3.2 b=1", "1 row"),
        ("step 2: w=3.2 b=1\nstep 1: w=3 b=2", "must rise"),
        ("step,w,b\n" + "1,2,3\n" * 2_000_000, "Too many bytes"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_replayed_says_why(text, cause):
    with pytest.raises(gdviz.InputError, match=cause):
        from_file(problem(), text.encode())
