"""The stage in Chromium at 1920x1080, beside an ordinary Streamlit app."""

import sys
from pathlib import Path
from statistics import median

from benchmarks.common import met, ms, print_table
from gdviz import storage
from gdviz.scene import Scene
from gdviz.session import editing
from tests.browser.harness import GDVIZ, Server, Visitor, chromium

SIZE, REPEATS = (1920, 1080), 7
RACERS = ("sgd", "momentum", "nesterov", "adam", "rmsprop")
ORDINARY = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("ordinary_app.py"))),
    *("--server.port={port}", "--server.headless=true", "--server.address=127.0.0.1"),
    "--browser.gatherUsageStats=false",
]
# What each page shows, or null until all of its picture is drawn.
OURS = """() => document.querySelector('[data-view=surface] .gd-plot canvas')
    && [...document.querySelectorAll('.gd-weights, .gd-verdict')].map((part) => part.textContent).join()"""
THEIRS = """() => {
    const shown = [...document.querySelectorAll('.js-plotly-plot')].map((plot) => plot._fullLayout?.meta);
    return shown.length === 4 && new Set(shown).size === 1 && document.querySelector('.gl-container canvas')
        && shown[0];
}"""
# Seconds from the user's last key or click, or from navigation, to the frame after the picture has changed.
STOPWATCH = """(() => {
    const [picture, frame] = [PICTURE, () => new Promise(requestAnimationFrame)];
    const before = picture();
    let began = 0;
    for (const type of ['keydown', 'click']) addEventListener(type, (event) => began = event.timeStamp, true);
    window.stopwatch = (async () => {
        while (!picture() || picture() === before) await frame();
        await frame();
        return (performance.now() - began) / 1000;
    })();
})()"""
# The mean seconds per frame over three seconds, while a slider is moved at every frame.
FRAMES = """async (slider) => {
    const frame = () => new Promise(requestAnimationFrame);
    const began = await frame();
    let [frames, now] = [0, began];
    while (now - began < 3000) {
        if (slider) {
            slider.value = slider.max * (0.55 + 0.4 * Math.sin(frames / 20));
            slider.dispatchEvent(new Event('input'));
        }
        [frames, now] = [frames + 1, await frame()];
    }
    return (now - began) / frames / 1000;
}"""


def to_picture(page, picture, act):
    page.wait_for_timeout(1500)
    page.evaluate(STOPWATCH.replace("PICTURE", picture))
    act()
    return page.evaluate("stopwatch")


def first_picture(browser, url, picture):
    """In a browser with nothing cached. Returns the page too, which holds still for later stopwatches."""
    page = browser.new_page(viewport={"width": SIZE[0], "height": SIZE[1]}, reduced_motion="reduce")
    page.add_init_script(STOPWATCH.replace("PICTURE", picture))
    page.goto(url)
    return page, page.evaluate("stopwatch")


def entering(page, label, text):
    field = page.locator(f'input[aria-label^="{label}"]').first
    field.fill(text)
    return lambda: field.press("Enter")


def picking(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    return page.get_by_role("option", name=option).first.click


def link(server, scene):
    return f"{server.url}?scene={storage.to_link(scene)[0]}"


def motion(browser, server):
    five, houses = editing.opening(), editing.open_example(Scene(), "houses")
    scenes = {
        "one run": five,
        "six rates": editing.compare_rates(five).replace(
            pins=(*editing.compare_rates(five).pins, *editing.pin(five.changed(run={"lr": 0.1})).pins)
        ),
        "six solvers": five.replace(
            pins=[editing.change(five, run={"solver": solver}).as_pin() for solver in RACERS]
        ),
        "10,000 rows, 5,000 steps": editing.change(houses, recipe={"rows": 10_000}, run={"steps": 5000}),
        "Rosenbrock": editing.open_landscape(Scene(), "rosenbrock"),
    }
    for name, scene in scenes.items():
        visitor = Visitor(browser, link(server, scene), SIZE, reduced_motion="no-preference")
        idle, frames = visitor.page.evaluate(FRAMES), []
        for slider in map(visitor.slider, ("Learning rate", "Step")):
            visitor.grab(slider, 0.5)
            frames.append(visitor.page.evaluate(FRAMES, slider.element_handle()))
            visitor.release()
        visitor.press("Home")
        visitor.page.get_by_role("button", name="Play").click()
        frames.append(visitor.page.evaluate(FRAMES))
        visitor.context.close()
        yield name, ms(idle), *(f"{frame / idle:.2f}x" for frame in frames), met(max(frames) <= 1.25 * idle)


def changes(browser, server, ordinary):
    firsts = []
    for _ in range(REPEATS):
        firsts.append([])
        for url, picture in ((server.url, OURS), (ordinary.url, THEIRS)):
            page, seconds = first_picture(browser, url, picture)
            firsts[-1].append(seconds)
            page.close()
    ours, theirs = map(median, zip(*firsts[1:], strict=True))  # the first visit also warms the server
    yield (
        "First picture",
        ms(ours),
        ms(theirs),
        f"{theirs / ours:.2f}x as fast",
        "1.5x",
        met(theirs >= 1.5 * ours),
    )

    baseline, _ = first_picture(browser, ordinary.url, THEIRS)
    page, _ = first_picture(browser, link(server, editing.open_example(Scene(), "line")), OURS)
    solvers = ["Momentum", "Nesterov", "Adam", "Stochastic", "RMSProp", "Adagrad", "Gradient descent"]

    def nudging(_):
        baseline.get_by_role("slider").focus()
        return lambda: baseline.keyboard.press("ArrowRight")

    works = {
        "Typed rate": (lambda i: entering(page, "Typed rate", f"0.0{i + 11}"), nudging, 8),
        "New start, in the picture": (lambda i: entering(page, "Start", f"{i / 10}, 4.5"), nudging, 8),
        "New start, new surface": (
            lambda i: entering(page, "Start", f"{3 ** (i + 2)}, 4"),
            nudging,
            5,
        ),
        "New solver": (lambda i: picking(page, "Solver", solvers[i]), nudging, 8),
        "New x and y": (
            lambda i: entering(page, "Seed", f"{i + 11}"),
            lambda i: entering(baseline, "Seed", f"{i + 11}"),
            5,
        ),
        "New y": (
            lambda i: entering(page, "Slope", f"{i + 3}"),
            lambda i: entering(baseline, "Seed", f"{i + 1}"),
            5,
        ),
    }
    for name, (our_way, their_way, target) in works.items():
        rounds = [
            (to_picture(page, OURS, our_way(i)), to_picture(baseline, THEIRS, their_way(i)))
            for i in range(REPEATS)
        ]
        ours, theirs = map(median, zip(*rounds, strict=True))
        yield (
            name,
            ms(ours),
            ms(theirs),
            f"{theirs / ours:.1f}x as fast",
            f"{target}x",
            met(theirs >= target * ours),
        )


if __name__ == "__main__":
    with Server(GDVIZ) as server, Server(ORDINARY) as ordinary, chromium() as browser:
        print_table(["Scene", "Idle frame", "Drag", "Scrub", "Play", "Within 1.25x"], motion(browser, server))
        print_table(
            ["Work", "gdviz", "Baseline", "Ratio", "Target", "Met"], changes(browser, server, ordinary)
        )
