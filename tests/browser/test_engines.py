"""The dashboard in Firefox and in WebKit."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.browser.engines import ENGINES, engine, wait_for
from tests.browser.harness import blue, crimson, orange

pytestmark = pytest.mark.slow

AT_REST = "document.querySelector('.gd[data-state=resting]:not([aria-busy=true])')"
VERDICT = "document.querySelector('[aria-label=Verdict]').textContent"


@pytest.mark.parametrize("name", ENGINES)
def test_it_plays_and_follows_the_rate(server, name):
    with engine(name) as driver:

        def surface():
            shot = driver.find_element("css selector", "[data-view=surface]").screenshot_as_png
            return np.array(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)

        driver.get(server.url)
        wait_for(driver, AT_REST)
        assert blue(surface()).mean() > 0.25 and orange(surface()).sum() > 300
        driver.find_element("css selector", "[aria-label='Learning rate']").send_keys("\ue010")  # the End key
        wait_for(driver, f"{VERDICT}.includes('Diverging') && {AT_REST}")
        assert blue(surface()).mean() > 0.25 and crimson(surface()).sum() > 100
