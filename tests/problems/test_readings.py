import numpy as np
import pytest

from gdviz.problems.build import curve, formula
from gdviz.symbolic.ambiguity import AmbiguousFormula
from gdviz.symbolic.format1 import respell
from gdviz.symbolic.model import TypedModel
from gdviz.symbolic.parser import read

DATA = ["x", "t"]


def meaning(text, data=DATA):
    return read(text, data).value


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("ae^(-bx) + c", "a*exp(-b*x) + c"),
        ("a*t^2 + bt + c", "a*t^2 + b*t + c"),
        ("ax^4 + bx^3 + cx^2 + dx + e", "f(e) = a*x^4 + b*x^3 + c*x^2 + d*x + e"),
        ("d + (a - d)/(1 + (x/c)^b)^e", "f(e) = d + (a - d)/(1 + (x/c)^b)^e"),
        ("a + bx + ce^(dx)", "a + b*x + c*exp(d*x)"),
        ("Asin(2pift + phi)", "A*sin(2*pi*f*t + phi)"),
        ("aexp(-bx) + bcos(omegat)", "a*exp(-b*x) + b*cos(omega*t)"),
        ("v_0t + 1/2at^2", "v0*t + a*t^2/2"),
        (r"\frac{V_{max}t}{K_m+t}", "V_max*t/(K_m + t)"),
        (r"y_{1}\sim ae^{-bx_{1}}+c", "a*exp(-b*x1) + c"),
        ("@(b, x) b(1)*exp(b(2)*x(:,1))", "b1*exp(b2*x1)"),
        ("w[0]*X[:, 0] + w[1]*X[:, 1]", "w0*x1 + w1*x2"),
    ],
)
def test_a_model_is_read_as_meant(text, meant):
    assert meaning(text) == meaning(meant)


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("Vmax*x/(Km + x)", "Km, Vmax"),
        ("amp*exp(-(x - cen)**2/wid)", "amp, cen, wid"),
        ("slope*x + intercept + rate^x", "intercept, rate, slope"),
        ("power*x + x_c", "power, x_c"),
    ],
)
def test_names_stay_whole(text, weights):
    problem = curve({"x": [1, 2, 3], "y": [1, 2, 4]}, "x", "y", model=text)
    assert problem.variables_found == f"Weights: {weights}. Data: x"


def test_a_loss_lists_its_variables():
    assert formula("w10*w2 - xe^(-x)").variables_found == "Variables: w2, w10, x"


@pytest.mark.parametrize(
    ("text", "data", "first", "second"),
    [
        ("x^2 + ay^2", [], "x^2 + a*y^2", "x^2 + a_y^2"),
        ("(uv - 1)^2", [], "(u*v - 1)^2", "(u_v - 1)^2"),
        ("A*exp(-(x - xc)^2)", DATA, "A*exp(-(x - x*c)^2)", "A*exp(-(x - x_c)^2)"),
        ("ab^x", DATA, "a*b^x", "a_b^x"),
        ("a*x + e", DATA, "a*x + e0", "a*x + exp(1)"),
        ("ax^2 + ex", DATA, "a*x^2 + e0*x", "a*x^2 + exp(1)*x"),
        ("ae^-bx", DATA, "a*exp(-b*x)", "a*exp(-b)*x"),
        ("exp(-x^2/2s^2)", DATA, "exp(-x^2/(2*s^2))", "exp(-(x^2/2)*s^2)"),
        ("asin(bx)", DATA, "a*sin(b*x)", "arcsin(b*x)"),
        (r"x-\log x", [], "x - ln(x)", "x - ln(x)/ln(10)"),
    ],
)
def test_two_plausible_readings_are_offered(text, data, first, second):
    with pytest.raises(AmbiguousFormula) as asked:
        read(text, data)
    choices = asked.value.choices
    assert [meaning(choice.text, data) for choice in choices] == [meaning(first, data), meaning(second, data)]
    assert all(choice.text in str(asked.value) for choice in choices)


def test_a_model_in_another_letter_is_offered_for_the_column():
    with pytest.raises(AmbiguousFormula, match="Which variable is hours") as asked:
        TypedModel("lambda t, a, b: a*np.exp(-b*t)", ["hours"])
    (choice,) = asked.value.choices
    assert list(map(str, TypedModel(choice.text, ["hours"]).weights)) == ["a", "b"]


def test_indices_count_columns_as_their_language_does():
    x = np.array([[2.0, 10.0]])
    for text in ("a*x[0] + x[1]", "a*x(:,1) + x(:,2)", "a*x1 + x2"):
        assert TypedModel(text, ["p", "q"]).evaluate(np.array([[3.0]]), x) == 16


@pytest.mark.parametrize(
    ("text", "columns", "meant"),
    [
        ("-xe^(-x)", None, "f(xe) = -xe^(-x)"),
        ("(x(1) - 1)^2 + x(2)", None, "(x - 1)^2 + 2*x"),
        ("x_1x_2 + x_1", None, "f(x_1x2) = x_1x2 + x1"),
        ("x^2/2y + e^-2x", None, "y*x^2/2 + x/e^2"),
        ("a*t^2 + bt + c", ["t"], "f(bt) = a*t^2 + bt + c"),
        ("ax^4 + bx^3 + cx^2 + dx + e", ["x"], "a*x^4 + b*x^3 + c*x^2 + d*x + exp(1)"),
        ("y = Asin(bx)", ["x"], "arcsin(b*x)"),
    ],
)
def test_format_1_text_keeps_its_meaning(text, columns, meant):
    data = ["x", *columns] if columns else []
    assert read(respell(text, columns), data) == read(meant, data)


@pytest.mark.parametrize("text", ["(1 - x)^2 + 100(y - x^2)^2", "xy + e", "sni(x)", "np.exp(x)", "x +"])
def test_format_1_text_stays_as_typed_if_it_reads_alike_or_was_refused(text):
    assert respell(text, None) == text
