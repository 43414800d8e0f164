"""The static site in Chromium, from a plain file server, beside an ordinary Streamlit app."""

import tempfile
from itertools import chain
from pathlib import Path
from statistics import median

from benchmarks.common import met, ms, print_table
from benchmarks.stage import ORDINARY, OURS, REPEATS, THEIRS, entering, first_picture, to_picture
from gdviz import storage
from gdviz.scene import Scene
from gdviz.session import editing
from gdviz.site.build import build
from tests.browser.harness import Server, chromium
from tests.site.harness import FileServer

# Two starts can end alike, in words and weights. The address is written as the new picture is drawn.
CHANGED = f"() => ({OURS})() + location.search"
# Seconds from navigation to Python's first answer.
READY = """async () => {
    while (document.body.dataset.python === 'starting') await new Promise((done) => setTimeout(done, 10));
    if (document.body.dataset.python !== 'ready') throw new Error('Python did not start.');
    return performance.now() / 1000;
}"""


def as_fast(name, ours, theirs, target):
    ratio = theirs / ours
    return name, ms(ours), ms(theirs), f"{ratio:.1f}x as fast", f"{target}x", met(ratio >= target)


def first_visits(browser, site, ordinary):
    rounds = []
    for _ in range(REPEATS):
        page, picture = first_picture(browser, site.url, OURS)
        ready = page.evaluate(READY)
        page.close()
        page, baseline = first_picture(browser, ordinary.url, THEIRS)
        page.close()
        rounds.append((picture, ready, baseline))
    picture, ready, baseline = map(median, zip(*rounds[1:], strict=True))  # the first one warms the baseline
    yield as_fast("First picture", picture, baseline, 2)
    ratio = f"{ready / baseline:.2f}x the time"
    yield "Ready to compute", ms(ready), ms(baseline), ratio, "within 2x", met(ready <= 2 * baseline)


def changes(browser, site, ordinary):
    baseline, _ = first_picture(browser, ordinary.url, THEIRS)
    link = storage.to_link(editing.open_example(Scene(), "line"))[0]
    page, _ = first_picture(browser, f"{site.url}?scene={link}", OURS)
    page.wait_for_selector("body[data-offline]")  # the service worker has finished its downloads

    def next_solver(_):
        page.get_by_role("combobox", name="Solver", exact=True).focus()
        return lambda: page.keyboard.press("ArrowDown")

    def nudging():
        baseline.get_by_role("slider").focus()
        return lambda: baseline.keyboard.press("ArrowRight")

    works = {
        "New start, in the picture": lambda i: entering(page, "Start", f"{i / 10}, 4.5"),
        "New start, new surface": lambda i: entering(page, "Start", f"{3 ** (i + 2)}, 4"),
        "New solver": next_solver,
    }
    for name, work in works.items():
        rounds = [
            (to_picture(page, CHANGED, work(i)), to_picture(baseline, THEIRS, nudging()))
            for i in range(REPEATS)
        ]
        yield as_fast(name, *map(median, zip(*rounds, strict=True)), 4)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "site")
        build(folder, say=lambda line: None)
        with FileServer(folder) as site, Server(ORDINARY) as ordinary, chromium() as browser:
            rows = chain(first_visits(browser, site, ordinary), changes(browser, site, ordinary))
            print_table(["Work", "Site", "Baseline", "Ratio", "Target", "Met"], rows)
