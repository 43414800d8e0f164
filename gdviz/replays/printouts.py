"""The numbers in what a training loop printed, such as `Iteration 100: w=1.93, b=0.41, cost=0.52`."""

import re
from collections import defaultdict

Columns = dict[str, list[float]]

# How NumPy and PyTorch wrap a number, a logger's time stamp, and the total in "Epoch 3/100"
CLUTTER = re.compile(
    r"\b(?:tensor|array|np\.\w+|float\d+|Parameter containing)\b|\b(?:requires_grad|dtype|device)=[\w.':]+"
    r"|\bgrad_fn=<\w+>|\b\d{4}-\d\d-\d\d\b|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?|(?<=\d) ?(?:/|of) ?\d+"
)
TOKEN = re.compile(
    r"(?P<number>[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf(?:inity)?)\b))"
    r"|(?P<name>[^\W\d](?:\w|[./](?=[^\W\d]))*(?:\[\d+\](?= *[=:])|\(\w*[^\W\d]\w*(?:, ?\w+)*\))?)",
    re.IGNORECASE,
)


def _fields(line: str) -> dict[str, float]:
    """Each number under the words before it. The later numbers of a vector are called `name#1` and so on."""
    fields: dict[str, float] = {}
    words: list[str] = []
    name = ""
    for token in TOKEN.finditer(CLUTTER.sub(" ", line.replace("−", "-"))):
        if token["name"]:
            words.append(token["name"])
            continue
        name, words = " ".join(words[-2:]) or name, []
        place = sum(key.partition("#")[0] == name for key in fields)
        fields[f"{name}#{place}" if place or not name else name] = float(token["number"])
    return fields


def columns_of(text: str) -> Columns:
    """The lines of the commonest forms. A record may take several lines, and other lines are skipped."""
    forms: dict[tuple[str, ...], list[list[float]]] = defaultdict(list)
    unwrapped = re.sub(r"(?<=[\d.,\]]) *\n +(?=[-\d\[])", " ", text) if "[" in text else text
    for line in (text if unwrapped.count("\n") < 2 else unwrapped).splitlines():
        if fields := _fields(line[:5000]):
            forms[tuple(fields)].append(list(fields.values()))
    most = max(map(len, forms.values()), default=0)
    columns: Columns = {}
    for names, rows in forms.items():
        if len(rows) == most:
            columns |= dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    return columns
