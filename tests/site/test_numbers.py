"""The worker alone, with no picture drawn, against the same session run natively."""

import base64
import json

import pytest

from gdviz import lessons
from gdviz.data.examples import EXAMPLES
from gdviz.problems.gallery import GALLERY
from gdviz.solvers import SOLVERS
from tests.page.visitor import Visitor, flattened
from tests.site.harness import assert_same_steps

pytestmark = pytest.mark.slow

START = """async ({app, runtime}) => {
    const { startPython } = await import(`${app}site/web/python.js`);
    let [number, waiting] = [0, null];
    const deliver = startPython({ app, runtime, query: "", url: location.href, held: [] }, {
        answer: (answer) => answer.message.head.done === number && waiting?.resolve(JSON.stringify(answer)),
        failure: (cause) => waiting.reject(new Error(cause)),
        progress: () => {},
    });
    window.ask = (actions) => new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        deliver(actions.map((action) => ({ ...action, page: "site", number: ++number })));
    });
}"""
STEPS = 12  # later, a chaotic run has magnified the differences in rounding
SAVE = [
    {"do": "set", "id": "Share and export", "value": True},
    {"do": "set", "id": "steps.csv", "value": True},
]


@pytest.fixture
def both(browser, server, site):
    """Does the same in the browser's worker and natively, and returns the two verdicts."""
    page, native = browser.new_page(), Visitor()
    native.session.about = ["As the site has."]
    page.goto(server.url + "syllabus.txt")
    app, runtime = (f"{server.url}{next(site.glob(name)).name}/" for name in ("gdviz-*", "runtime-*"))
    page.evaluate(START, {"app": app, "runtime": runtime})

    def both(*actions):
        actions = [*actions, *SAVE]
        answer = json.loads(page.evaluate("(actions) => ask(actions)", actions))
        for action in actions:
            native.session.act(action)
        head, bodies = answer["message"]["head"], answer["message"]["bodies"]
        native.look()
        assert [each["error"] for each in head["notices"]] == [
            each["error"] for each in native.head["notices"]
        ]
        assert [each["id"] for each in flattened(answer["controls"]) if each["id"]] == [
            each["id"] for each in native.controls if each["id"]
        ]
        files = [base64.b64decode(each["download"]["content"]) for each in (head, native.head)]
        assert_same_steps(*files, steps=STEPS)
        both.bodies |= bodies
        verdict = both.bodies[head["parts"]["live"]]["runs"][0]["verdict"]
        assert verdict == native.part("live")["runs"][0]["verdict"], actions

    both.bodies = {}
    yield both
    page.close()


def test_every_solver_example_and_landscape(both):
    for source in ("line", "blobs"):
        both({"do": "set", "id": "source", "value": source})
        for solver in SOLVERS:
            both({"do": "set", "id": "run.solver", "value": solver})
    both({"do": "set", "id": "run.solver", "value": "gd"})
    for source in [*EXAMPLES, *(f"loss {name}" for name in GALLERY)]:
        both({"do": "set", "id": "source", "value": source})


def test_every_lesson(both):
    for name, lesson in lessons.lessons().items():
        both({"do": "open_address", "query": f"lesson={name}&beat={lesson.beats - 1}"})
