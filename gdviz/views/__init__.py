"""The stage. Python computes everything that it shows; the JavaScript in web/ only draws it."""

from importlib.util import find_spec
from pathlib import Path

WEB = Path(__file__).with_name("web")
SHEETS = ("base", "layout", "math", "captions", "lesson", "views", "panel", "controls", "phone")
STYLES = [f"styles/{name}.css" for name in SHEETS]
PLOTLY = Path(str(getattr(find_spec("plotly"), "origin", ""))).with_name("package_data") / "plotly.min.js"


def plotly_script() -> bytes:
    """Plotly for a page that downloads it. The hint has Chromium compile it all, off the main thread."""
    return b"//# allFunctionsCalledOnLoad\n" + PLOTLY.read_bytes()
