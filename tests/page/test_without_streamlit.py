"""A session needs neither Streamlit nor pandas nor pyarrow, so it can also run in a browser."""

import subprocess
import sys

import pytest

from tests.page.files import ROWS, workbook

SCRIPT = """
import sys

sys.modules.update(dict.fromkeys(["streamlit", "pandas", "pyarrow"]))  # now importing one of them fails
from tests.page.visitor import Visitor

visitor = Visitor(thorough=True).unfold()
visitor.upload("log.csv", "day;sold;sunny\\n2024-03-01;3,5;yes\\n2024-03-02;5;no\\n2024-03-05;9;yes\\n")
assert visitor.scene.problem().rows == 3, visitor.said
visitor.upload("book.xlsx", sys.stdin.buffer.read()).click("Preview").send("edit_point", x=5, y=11)
assert visitor.scene.problem().rows == 5, visitor.said
assert Visitor(visitor.query).scene == visitor.scene
assert Visitor().upload("saved", visitor.download("Scene file")).scene == visitor.scene
assert b"</html>" in visitor.download("This picture as HTML")
assert b"step," in visitor.download("Steps as CSV")
assert b"import numpy" in visitor.download("NumPy script")
visitor.click("Add this scene").upload("lesson.toml", visitor.download("Save the lesson"))
assert visitor.head["lesson"]["title"].startswith("My lesson"), visitor.said
assert visitor.set("Lesson", "edge").send("turn_page", by=1).head["lesson"]["revealed"]
assert b"</html>" in visitor.download("The whole lesson as HTML")
visitor.set("Lesson", "").set("Data", "own formula").set("model.text", "(x - 3)^2 + y^2")
assert abs(visitor.scene.problem().optimum.weights[0] - 3) < 1e-6, visitor.said
"""


@pytest.mark.slow
def test_a_whole_visit_works_without_them(pytestconfig):
    command, book = [sys.executable, "-c", SCRIPT], workbook(Sheet=ROWS)
    done = subprocess.run(command, input=book, capture_output=True, cwd=pytestconfig.rootpath, check=False)
    assert done.returncode == 0, done.stderr.decode()
