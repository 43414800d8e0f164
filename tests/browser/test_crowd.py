import pytest

from tests.hosting.test_crowd import crowded

pytestmark = pytest.mark.slow
HAS_RATES = "document.querySelector('.gd').player.parts.rateGrid.runs.length"


def test_in_a_crowd_the_rates_and_cures_arrive_with_or_without_a_worker(visit):
    with crowded() as (server, _):
        visitor = visit(server.url)
        visitor.choose("Data", "Himmelblau")
        visitor.type("Typed rate", "0.2")
        assert any("_gdviz/parts/" in url for url in visitor.requests)
        assert 40 < visitor.page.evaluate(HAS_RATES) < 80
        assert "Diverg" in visitor.verdict and visitor.page.locator(".gd-cures button").count()

        visitor.page.route("**/_gdviz/parts/*", lambda route: route.fulfill(status=204))
        visitor.choose("Solver", "Adam")
        assert 40 < visitor.page.evaluate(HAS_RATES) < 80
        visitor.context.close()
