"""LaTeX becomes MathML, and never anything else."""

from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from latex2mathml import commands

from gdviz.text import NOTATIONS
from gdviz.views import typeset
from tests.lessons.reading import read

W = NOTATIONS["w"]


def shown(latex, notation=W):
    return read([{"math": typeset.mathml(latex, notation)}])


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\frac{\partial\E}{\partial\w_1} = -\lr", "∂J/∂θ₁ = −α"),
        (r"\wedge \lrcorner \E", "∧⌟J"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1, 2; 3, 4]"),
        (r"\begin{aligned} a &= b \\ &= c \end{aligned}", "a, = b; , = c"),
        (r"\num{−2.75} + \num{6.04e-7} + \num{25,508}", "−2.75 + 6.04e-7 + 25,508"),
        (r"\num{1e-07} + \num{2e+06}", "1e-7 + 2e6"),
        (r"\num{1} + \num{2}", "1 + 2"),
        (r"\num{3} + \num{4}", "3 + 4"),
    ],
)
def test_what_is_shown(latex, expected):
    assert shown(latex, NOTATIONS["theta"]) == expected


def test_a_line_may_break_before_a_relation_but_not_inside_brackets():
    assert typeset.mathml("a = b = P(y = 1)", W).count("<math") == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("From $5 to $10", ["From $5 to $10"]),
        ("a $ b $ c", ["a $ b $ c"]),
        (r"\$x\$", ["$", "x", "$"]),
        ("$x$, $y$.", ["math", ", ", "math", "."]),
        ("$a\nb$", ["$a\nb$"]),
        ("so $$a\nb$$", ["so ", "math"]),
    ],
)
def test_where_a_formula_begins_and_ends(text, expected):
    assert [piece if isinstance(piece, str) else "math" for piece in typeset.words(text, W)] == expected


def test_a_display_formula_is_one_line_however_it_is_typed():
    assert typeset.lines("a\r\n\n$$b\n= c$$ d\n \ne") == ["a", "$$b\n= c$$ d", "e"]


@pytest.mark.parametrize(
    "latex",
    [
        r"\left( a",
        "x^",
        "{" * 1500,
        "x" * 2001,
        r"\def\a{\a\a}\a",
        r"\newcommand{\b}{<b>}\b",
        r"\num{1} % \num{2}",
    ],
    ids=lambda latex: latex[:20],
)
def test_what_cannot_be_typeset_is_shown_as_typed(latex):
    assert typeset.mathml(latex, W).startswith("<code>") and shown(latex) == latex


class Inert(HTMLParser):
    """Fails on anything in the markup that could link, load, run or restyle."""

    def handle_starttag(self, tag, attributes):
        assert tag == "code" or (tag.startswith("m") and tag not in ("maction", "meta", "marquee", "mglyph"))
        for name, value in attributes:
            assert name not in ("href", "style", "class", "id", "src") and not name.startswith(
                ("on", "mathc", "mathb")
            )
            assert "example" not in value and "99" not in value

    def handle_comment(self, data):
        pytest.fail(data)


COMMANDS = sorted({*commands.CONVERSION_MAP, r"\unicode", r"\rule", r"\verb", r"\operatorname"})
ARGUMENTS = [
    *(
        "{http://example.invalid}",
        "{<img src=example>}",
        '{" onclick="example}',
        "{&#60;b&#62;}",
        "{3C}",
        "{99em}",
    ),
    *("{</mtext></math><b>}", "{<!-- -->}", "{x}", r"{\num{1}}", *"<>&{}^_$"),
]


@pytest.mark.parametrize("argument", ARGUMENTS[:7])
def test_no_command_gives_live_markup(argument):
    for command in COMMANDS:
        Inert().feed(typeset.mathml(f"{command}{argument}{argument}", W))


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(COMMANDS) | st.sampled_from(ARGUMENTS) | st.text(max_size=2), max_size=8))
def test_no_mixture_gives_live_markup_or_an_error(pieces):
    Inert().feed(typeset.mathml("".join(pieces), W))
