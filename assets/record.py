"""Records the pictures of the README and the manual from the real page.

Run it from the checkout: python -m assets.record
"""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from tests.browser.harness import Server, Visitor, chromium

HERE = Path(__file__).parent


def record_the_drag(visitor):
    visitor.type("Steps", "150")
    visitor.page.get_by_test_id("stSidebarCollapseButton").locator("button").dispatch_event("click")
    visitor.rest()
    slider, frames = visitor.slider("Learning rate"), []
    visitor.grab(slider, 0.3)
    for across in [*np.linspace(0.3, 0.66, 8), *np.linspace(0.68, 0.8, 14), *np.linspace(0.805, 0.832, 8)]:
        visitor.drag_to(slider, across)
        frames.append(Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB"))
    visitor.context.close()
    # The verdict and the slider are small, so they are repeated, or their colours would miss the palette.
    samples = [np.array(frame) for frame in frames[::-4]]
    strips = [part for sample in samples for part in (sample[8:32, 20:180], sample[676:700, 340:500])]
    swatch = Image.fromarray(np.vstack([*samples, *[np.tile(strip, (6, 8, 1)) for strip in strips]]))
    swatch = swatch.quantize(255, Image.Quantize.MEDIANCUT)
    first, *others = (frame.quantize(palette=swatch, dither=Image.Dither.NONE) for frame in frames)
    pauses = [900, *[170] * (len(frames) - 2), 2500]
    first.save(HERE / "drag.gif", save_all=True, append_images=others, duration=pauses, loop=0)


def photograph_a_failure(visitor):
    visitor.choose("Data", "House prices")
    visitor.type("Steps", "20")
    visitor.type("Typed rate", "5.25e-7")
    visitor.page.mouse.move(0, 0)
    visitor.page.screenshot(path=HERE / "houses.png")


def photograph_a_lesson(visitor, name):
    visitor.press("p")
    visitor.press("PageDown")
    visitor.page.screenshot(path=HERE / name)
    visitor.context.close()


if __name__ == "__main__":
    with Server() as server, chromium() as browser:
        record_the_drag(Visitor(browser, server.url))
        photograph_a_failure(Visitor(browser, server.url))
        photograph_a_lesson(Visitor(browser, server.url + "?lesson=edge"), "lesson.png")
        photograph_a_lesson(Visitor(browser, server.url + "?lesson=find-the-bug&beat=2"), "replay.png")
