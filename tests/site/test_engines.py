import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.browser.engines import ENGINES, engine, wait_for
from tests.page.visitor import Visitor as Native

AT_REST = """document.body.dataset.failure
    ?? document.querySelector('[data-python=ready] .gd[data-state=resting][aria-busy=false]') !== null"""
TABLE = "u,v\n1,2\n2,5\n3,5\n4,9\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", ENGINES)
def test_the_site_computes_in_other_browsers(server, tmp_path, name):
    (tmp_path / "runs.csv").write_text(TABLE)
    native = Native()
    with engine(name) as driver:

        def named(label):
            return driver.find_element("css selector", f'[aria-label="{label}"]')

        def enter(label, text):
            named(label).send_keys(Keys.CONTROL, "a")
            named(label).send_keys(text, Keys.ENTER)

        def assert_as_native():
            assert wait_for(driver, AT_REST) is True
            assert native.part("live")["runs"][0]["headline"] in named("Verdict").get_attribute("textContent")

        driver.get(server.url)
        assert_as_native()
        assert wait_for(driver, "document.querySelector('[data-view=surface] .gd-plot canvas').width") > 100

        driver.find_element("css selector", "input[type=file]").send_keys(str(tmp_path / "runs.csv"))
        wait_for(driver, "document.querySelector('select[aria-label=Data]').value === 'runs.csv'")
        native.upload("runs.csv", TABLE)
        assert_as_native()

        Select(named("Data")).select_by_visible_text(native.options("source")["own formula"])
        wait_for(driver, "document.querySelector('input[aria-label=Loss]')")
        enter("Loss", "x^4 + 2y^2 - x")
        native.set("source", "own formula").set("model.text", "x^4 + 2y^2 - x")
        assert_as_native()

        enter("Steps", "100000")
        wait_for(driver, "document.querySelector('#working progress[value]')")
        enter("Steps", "30")
        native.send("change", run={"steps": 30})
        assert_as_native()
        assert not driver.find_element("id", "working").is_displayed()
