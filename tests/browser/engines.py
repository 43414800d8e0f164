"""Firefox and WebKit, driven by Selenium on a virtual screen, since WebGL needs one."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

ENGINES = ["firefox", "webkit"]
PATIENCE = 180  # seconds
# Firefox would otherwise look for updates, portals and lists of its own.
QUIET = {
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "media.gmp-manager.updateEnabled": False,
}


def _program(*names):
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {names[0]} on PATH.")


@contextmanager
def _screen():
    """Xvfb finds a free display, and prints its number when it is ready."""
    command = [_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def _firefox(environment):
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(_program("firefox-esr", "firefox"))
    for name, value in QUIET.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver"), env=environment))


def _webkit(environment):
    service = webdriver.WebKitGTKService(_program("WebKitWebDriver"), env=environment)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@contextmanager
def engine(name):
    """Selenium's driver for one of ENGINES. Given each program's path, Selenium downloads nothing."""
    start = {"firefox": _firefox, "webkit": _webkit}[name]
    with _screen() as display, start(os.environ | {"DISPLAY": display}) as driver:
        driver.set_window_size(1280, 800)
        yield driver


def wait_for(driver, expression):
    """The value of a JavaScript expression, once it is true."""
    return WebDriverWait(driver, PATIENCE, 0.1).until(lambda _: driver.execute_script(f"return {expression}"))
