"""Small files that a visitor might drop."""

import io
import random

import openpyxl

from tests.page.visitor import HOSTILE

PLAIN = "hours,mark\n1,3\n2,5\n4,9\n5,12\n"
WIDE = "a,b,c,passed\n" + "".join(
    f"{i % 7},{i * i % 11},{i * 1.5},{'yes' if i % 3 else 'no'}\n" for i in range(24)
)
TWO_WAY_NUMBERS = "a\tb\n1,234\t2\n2,500\t5\n4,125\t7\n"
TWO_WAY_DATES = "day,sold\n01/02/2020,3\n01/03/2020,5\n01/05/2020,9\n"
CODED = "a,b,c\n" + "".join(f"{-999 if i % 5 == 0 else i},{2 * i + i % 3},{i * i % 7}\n" for i in range(40))
MARKED_UP = f'"{HOSTILE}","={HOSTILE}",third\n1,2,1\n2,3.5,0\n4,7,1\n5,,0\n6,9,3\n'


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def long_table(rows, seed=0):
    dice = random.Random(seed)
    return "a,b\n" + "".join(f"{dice.uniform(0, 4.9):.6f},{dice.uniform(0, 7):.6f}\n" for _ in range(rows))


ROWS = [["u", "v"], [1, 2], [2, 5], [3, 5], [4, 9]]
TWO_TABLES = [*ROWS, [], ["p", "q"], *ROWS[1:], *ROWS[1:]]
ODD = [
    PLAIN,
    WIDE,
    TWO_WAY_NUMBERS,
    TWO_WAY_DATES,
    CODED,
    MARKED_UP,
    workbook(Notes=[["Read me"]], First=ROWS, Second=[row[::-1] for row in ROWS]),
    workbook(Both=TWO_TABLES, Clean=ROWS),
    "day;a;b\n01/02/2020;3,5;1\n01/03/2020;5;4\n01/05/2020;9;2\n",
    "when,level\n2020-01-01,3\n2020-01-05,\n2020-02-01,9\n2021-01-01,10\n",
    "x,y\n1,2\n",
    "x,y\n3,1\n3,2\n3,5\n",
    "x,y\n0,0\n0,0\n",
    "x,y\n1,4\n2,4\n3,4\n",
    "x,y\n1,0\n2,0\n3,1\n4,1\n",
    "x,y\n1e50,1\n2e50,inf\n4e50,1e-40\n5e50,3\n",
    "x,y\n1,1e200\n2,1e300\n",
    "t,y\n1700000000,1\n1700000060,2\n1700000120,4\n",
    "x,x,X\n1,2,1\n2,4,5\n3,6,2\n",
    "1 2\n2 3\n3 5\n",
    "name,town\nAda,Leeds\nBo,York\nCy,Hull\n",
    "only\n1\n2\n",
    "",
    b"\x89PNG\r\n\x1a\n\x00\x00",
    b"PK\x03\x04 cut short",
    '{"format": "gdviz scene", "run": {"start": [1]}}',
    '{"format": "gdviz scene", "model": {"validation": 0.999}}',
    '{"format": "gdviz scene", "run": {"patience": 3}}',
    '{"format": "gdviz scene", "model": {"x": ["X", "x"], "y": " Y"}, "view": {"plane": [2, 2]}}',
    '{"format": "gdviz scene", "view": {"plane": [0, 9], "window": [[0, 1]], "anchor": [1]}}',
    '{"format": "gdviz sc',
    '[[steps]]\nask = "{nothing}"\n',
    f'title = "{HOSTILE}"\n[[steps]]\nask = "{HOSTILE}"\nwhy = "{HOSTILE}"\n',
    'title = "Late slip"\n[[steps]]\nask = "a"\n[[steps]]\nask = "b"\nscene.run.start = [1, 2, 3]\n',
]
