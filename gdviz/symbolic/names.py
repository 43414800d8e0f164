"""Decide what each word of a formula stands for: a function, a constant, a variable or a product.

`xy` beside x and y is a product, and `rate` is a name. Where both are plausible, the user is asked.
"""

import difflib
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from gdviz.errors import InputError
from gdviz.symbolic.ambiguity import AmbiguousFormula, Reading, edited
from gdviz.symbolic.functions import ALIASES, CONSTANTS, DEFINITIONS, FUNCTIONS, RESERVED
from gdviz.symbolic.tokens import GREEK, INDEX, LETTER, SUBSCRIPT, Token, canonical, syntax_error
from gdviz.text import listing

USUAL_VARIABLES = {"x", "y", "z", "w"}
_SYMBOL = re.compile(rf"(?:{'|'.join(GREEK)}|pi|{LETTER})[0-9]*")
_CALLABLE = {name: name for name in (*FUNCTIONS, *DEFINITIONS)} | ALIASES
_ON_VECTORS = ("sum", "mean", "prod", "norm", "dot")


def resolve(text: str, tokens: list[Token], declared: Collection[str], data: Collection[str]) -> list[Token]:
    """The tokens, with every word turned into tokens of kind name, constant or function.

    `declared` holds the names in the formula's heading, and `data` those that stand for columns.
    """
    resolver = _Resolver(text, _with_indices(text, tokens, declared, data), set(declared), set(data))
    # A factor of one product, such as u in ue^v, counts as a variable in the other words.
    resolver.seen |= {
        token.text for token in resolver.run() if token.kind == "name" and is_symbol(token.text)
    }
    resolved = resolver.run()
    resolver.ask_about_doubts()
    return resolved if "e" in declared else _with_meaning_of_e(text, resolved, is_model=bool(data))


def is_symbol(name: str) -> bool:
    """Whether a name is one Latin or Greek letter, perhaps with an index."""
    return bool(_SYMBOL.fullmatch(name))


def _with_indices(
    text: str, tokens: list[Token], declared: Collection[str], data: Collection[str]
) -> list[Token]:
    """Join MATLAB's x(1) into the word x1, and count a model's columns x[0], x[1] from 1."""
    words = [at for at, token in enumerate(tokens) if token.kind == "word"]
    indexed = [
        at
        for at in words
        if [token.kind for token in tokens[at + 1 : at + 4]] == ["(", "number", ")"]
        and tokens[at + 2].text.isdigit()
        and tokens[at].text.isalpha()
        and not _ends_in_function(tokens[at].text)
    ]
    # A name that also stands without an index is a number, so x(2) beside x is a product.
    scalars = {tokens[at].text for at in words if at not in indexed}
    stems = [tokens[at].text for at in indexed]
    tokens = list(tokens)
    for at in reversed(indexed):
        word, _, index, closing = tokens[at : at + 4]
        # A long word with a single index, such as erf(1), is more likely an unknown function.
        is_vector = is_symbol(word.text) or word.text in declared or stems.count(word.text) > 1
        if is_vector and word.text not in scalars:
            tokens[at : at + 4] = [Token("indexed", word.text + index.text, word.start, closing.end)]
    columns = [at for at, token in enumerate(tokens) if re.fullmatch(r"[xX](\[.*|[0-9]+)", token.text)]
    for at in columns if data else []:
        token = tokens[at]
        if text[token.end - 1] in "])" and canonical(token.text) not in data:
            number = int(canonical(token.text)[1:]) + (1 if text[token.end - 1] == "]" else 0)
            tokens[at] = replace(token, kind="indexed", text=f"x{number}")
    return tokens


def _ends_in_function(word: str) -> bool:
    return word.lower() in _CALLABLE or word.lower().endswith(tuple(RESERVED))


class _Resolver:
    def __init__(self, text: str, tokens: list[Token], declared: set[str], data: set[str]) -> None:
        self.text, self.tokens, self.declared, self.data = text, tokens, declared, data
        self.is_latex = "\\" in text or "^{" in text or "_{" in text
        self.doubts: list[tuple[Token, list[str]]] = []
        pairs = pairwise(tokens)
        alone = [token for token, after in pairs if token.kind == "word" and after.kind != "("]
        self.seen = ({canonical(token.text) for token in alone} - {"e", *RESERVED}) | declared | data

    def run(self) -> list[Token]:
        self.doubts, resolved = [], []
        for at, token in enumerate(self.tokens):
            following = self.tokens[at + 1 : at + 5]
            if token.kind == "word":
                resolved += self.word(token, following)
            elif token.kind in ("library", "method", "command", "upright", "indexed"):
                resolved.append(self.marked(token, called=following[0].kind == "("))
            else:
                resolved.append(token)
        return resolved

    def marked(self, token: Token, called: bool) -> Token:
        """A word whose spelling shows that it is whole, such as np.exp, \\sin or \\mathrm{rate}."""
        name = canonical(token.text)
        if name in CONSTANTS:
            return replace(token, kind="constant", text=name)
        if token.kind == "command" and name.endswith("frac"):
            return replace(token, kind="fraction")
        if name.lower() in _CALLABLE and (called or name in RESERVED or token.kind == "command"):
            kind = "method" if token.kind == "method" else "function"
            return replace(token, kind=kind, text=name.lower())
        greek = name.removeprefix("var")
        if token.kind == "command" and re.sub("[_0-9].*", "", greek).lower() in GREEK:
            return replace(token, kind="name", text=greek)
        if token.kind in ("upright", "indexed"):
            return replace(token, kind="name", text=name)
        raise self.unknown_function(token, name)

    def word(self, token: Token, following: list[Token]) -> list[Token]:
        name, called = canonical(token.text), following[0].kind == "("
        is_data = name.lower() in map(str.lower, self.data)
        if name in self.declared and name != "pi":
            return [replace(token, kind="name", text=name)]
        # Asin(x) is A·sin(x), though SIN(x) and Sin(x) are sin(x).
        amplitude = name[0] == "A" and name[1:] in RESERVED
        if name.lower() in (_CALLABLE if called else RESERVED) and (called or not is_data) and not amplitude:
            self.ask_about_inverse(token)
            return [replace(token, kind="function", text=name.lower())]
        if called and name in ("f", "g") and name not in self.seen:
            raise syntax_error(
                self.text, token.start, f"{name} is not a function. Write {name}*(…) for a product."
            )
        if is_data or is_symbol(name):
            return self.pieces(token, [token.text])
        factors = self.factors(token.text)
        if self.all_known(factors, name):
            return self.pieces(token, factors)
        if product := self.with_function(token, called):
            return product
        if len(factors) > 1 and self.is_product(factors, name, _is_exponential(following), called):
            return self.pieces(token, factors)
        if len(factors) > 1 and self.is_doubtful(factors, name, _is_exponential(following)):
            self.doubts.append((token, factors))
        elif called and name not in self.seen:
            raise self.unknown_function(token, name)
        return self.pieces(token, [token.text])

    def pieces(self, token: Token, factors: list[str]) -> list[Token]:
        """A name or a constant for each factor, at its own place in the text."""
        pieces, start = [], token.start
        for factor in factors:
            name = canonical(factor)
            pieces.append(Token("constant" if name == "pi" else "name", name, start, start + len(factor)))
            start += len(factor)
        return pieces

    def factors(self, word: str) -> list[str]:
        """The symbols and known names that spell the word; none if it is a name such as x_max."""
        names = self.data | self.declared if self.is_latex else self.seen - {canonical(word)}
        stems = [*map(re.escape, sorted({*names, *GREEK, "pi"}, key=len, reverse=True)), LETTER]
        subscript = rf"{SUBSCRIPT}|_?[0-9]+|{INDEX}" + (rf"|_{LETTER}" if self.is_latex else "")
        factors = re.findall(rf"(?:{'|'.join(stems)})(?:{subscript})?(?![0-9])", word)
        return factors if "".join(factors) == word else []

    def is_known(self, factor: str, within: str) -> bool:
        name = canonical(factor)
        return name in (self.seen | USUAL_VARIABLES | {"pi"}) - {within} or name[-1].isdigit()

    def all_known(self, factors: list[str], within: str) -> bool:
        return bool(factors) and all(self.is_known(factor, within) for factor in factors)

    def is_coefficient(self, factors: list[str], within: str) -> bool:
        """One symbol, or a product of known ones."""
        return len(factors) == 1 or self.all_known(factors, within)

    def is_product(self, factors: list[str], name: str, exponential: bool, called: bool) -> bool:
        if self.is_latex:
            return not called or len(factors) == 2  # a longer word before a bracket was meant as a function
        if exponential and factors[-1] == "e":
            return self.is_coefficient(factors[:-1], name)
        if called and name not in self.seen and len(factors) == 2 and self.is_known(factors[1], name):
            return True  # rx(1 - x)
        # One new symbol before data is a weight: bt, or 2pift.
        new = [factor for factor in factors if canonical(factor) not in {*self.data, "pi"}]
        return len(new) == 1 and canonical(factors[-1]) in self.data

    def is_doubtful(self, factors: list[str], name: str, exponential: bool) -> bool:
        """Short words that hold a variable, and pairs of letters from someone who leaves out the *."""
        present = [canonical(factor) in (self.seen | {"x", "y"}) - {name} for factor in factors]
        if len(factors) == 2:
            return any(present) or exponential or not re.search(r"(?<!\*)\*(?!\*)|[·⋅∙×]", self.text)
        return len(factors) == 3 and (present[-1] or (exponential and factors[-1] == "e"))

    def with_function(self, token: Token, called: bool) -> list[Token]:
        """The tokens of a word such as xsin(…). A word such as sinx is refused."""
        word, name = token.text, canonical(token.text)
        longest_first = "|".join(sorted(RESERVED, key=len, reverse=True))
        for found in re.finditer(f"(?=({longest_first}))", word, re.IGNORECASE | re.ASCII):
            function, before, after = found[1].lower(), word[: found.start(1)], word[found.end(1) :]
            factors = self.factors(before)
            if not before and function[0] == "a" and word[0] == "A" and function[1:] in RESERVED:
                continue
            if called and not after and factors and (self.is_latex or self.is_coefficient(factors, name)):
                call = Token("function", function, token.start + len(before), token.end)
                return [*self.pieces(token, factors), call]
            argument = after.isdigit() or self.all_known(self.factors(after.lstrip("0123456789")), name)
            if argument and (not before or self.all_known(factors, name)):
                problem = f"a function needs brackets. Write {function}({after})."
                raise syntax_error(self.text, token.start, problem)
        return []

    def unknown_function(self, token: Token, name: str) -> InputError:
        if name in _ON_VECTORS:
            problem = f"{name} needs a vector of known length. Write its terms out, as in x[0]^2 + x[1]^2."
            return syntax_error(self.text, token.start, problem)
        close = [known for known in RESERVED if sorted(known) == sorted(name.lower())]
        close += difflib.get_close_matches(name.lower(), sorted(RESERVED), 1)
        remedy = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(FUNCTIONS)}."
        return syntax_error(self.text, token.start, f"{name} is not a known function. {remedy}")

    def ask_about_inverse(self, token: Token) -> None:
        """In asin(bx + c), the missing a is more likely an amplitude than an arc."""
        word, letters = token.text, self.seen | {name[0] for name in self.seen if len(name) == 2}
        if word[0] == "a" and word[1:] in RESERVED and "b" in letters and "*" not in self.text:
            raise AmbiguousFormula(
                f"Is {word} a product, or the inverse of {word[1:]}?",
                Reading(f"a·{word[1:]}", edited(self.text, [(token.start, token.start + 1, "a ")])),
                Reading(f"arc{word[1:]}", edited(self.text, [(token.start, token.start + 1, "arc")])),
            )

    def ask_about_doubts(self) -> None:
        if not self.doubts:
            return
        words = list(dict.fromkeys(token.text for token, _ in self.doubts))
        products = list(dict.fromkeys("·".join(factors) for _, factors in self.doubts))
        as_products = [(token.start, token.end, "*".join(factors)) for token, factors in self.doubts]
        as_names = [(token.start, token.end, _subscripted(factors)) for token, factors in self.doubts]
        several = len(words) > 1
        raise AmbiguousFormula(
            f"Are {listing(words)} products, or variables?"
            if several
            else f"Is {words[0]} a product, or one variable?",
            Reading(listing(products), edited(self.text, as_products)),
            Reading(f"the variable{'s' if several else ''} {listing(words)}", edited(self.text, as_names)),
        )


def _subscripted(factors: list[str]) -> str:
    """A spelling that can only be one name: x_c for xc."""
    return f"{factors[0]}_{''.join(factors[1:])}"


def _is_exponential(following: list[Token]) -> bool:
    """Whether these tokens start a power whose exponent is more than a number."""
    if following[0].kind != "^":
        return False
    if following[1].kind != "number":
        return True
    return following[2].kind in ("word", "name") and following[2].start == following[1].end


def _with_meaning_of_e(text: str, tokens: list[Token], is_model: bool) -> list[Token]:
    """In e^x it is Euler's number. Elsewhere it may be a coefficient, as after a, b, c and d."""
    places = [at for at, token in enumerate(tokens) if (token.kind, token.text) == ("name", "e")]
    bare = [at for at in places if not _is_exponential(tokens[at + 1 : at + 4])]
    names = {token.text for token in tokens if token.kind == "name"}
    is_coefficient = {"c", "d"} <= names
    if bare and not is_coefficient and (is_model or names & {"d", "f"}):
        spans = [(tokens[at].start, tokens[at].end) for at in bare]
        raise AmbiguousFormula(
            "Is e a variable, or Euler's number?",
            Reading("a variable", edited(text, _spaced(text, spans, "e_0"))),
            Reading("2.718…", edited(text, _spaced(text, spans, "exp(1)"))),
        )
    constants = set(places) - set(bare) if is_coefficient else places
    return [replace(token, kind="constant") if at in constants else token for at, token in enumerate(tokens)]


def _spaced(text: str, spans: list[tuple[int, int]], word: str) -> list[tuple[int, int, str]]:
    """Edits that put the word at each span, apart from any letter beside it."""
    edits = []
    for start, end in spans:
        before = " " if text[start - 1 : start].isalpha() else ""
        after = " " if text[end : end + 1].isalpha() else ""
        edits.append((start, end, before + word + after))
    return edits
