"""Figures and video, read back with independent decoders."""

import io
from itertools import pairwise
from xml.etree import ElementTree

import av
import numpy as np
import pypdf
import pytest
from click.testing import CliRunner
from PIL import Image, ImageSequence

from gdviz.cli.commands import run
from gdviz.errors import InputError
from gdviz.exports import figure, standalone
from gdviz.scene import Scene
from gdviz.views.stage import Stage
from tests.browser.harness import orange

pytestmark = pytest.mark.slow
STEPS, PAUSE = 12, 30
VERDICT = "Converged. It reaches the optimum in 106 steps."


def stage_of(**sections):
    return Stage.of(Scene.of(**sections).resolve())


@pytest.fixture
def show(visit, tmp_path):
    def show(**sections):
        (tmp_path / "page.html").write_text(standalone.of_stage(stage_of(**sections)), encoding="utf-8")
        return visit((tmp_path / "page.html").as_uri())

    return show


def assert_cropped(png):
    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGB"))
    inked = (pixels < 250).any(axis=2)
    for lines in (inked.any(axis=0), inked.any(axis=1)):
        assert max(lines.argmax(), lines[::-1].argmax()) < 60
    assert orange(pixels.astype(int)).sum() > 1000


def texts_of(svg):
    root = ElementTree.fromstring(svg)
    assert not root.findall(".//{*}image")
    return ["".join(node.itertext()) for node in root.findall(".//{*}text")]


def test_the_page_saves_a_cropped_png_and_a_vector_svg_with_the_legend(show):
    label = "<b>&mine</b>"
    visitor = show(run={"start": [-4, 2]}, pins=[{"run": {"start": [-4, 2], "lr": 0.1}, "label": label}])
    visitor.view("surface").hover()
    assert_cropped(visitor.download("Save the surface as PNG"))
    assert not visitor.page.get_by_role("button", name="Save the surface as SVG").count()
    visitor.view("loss").hover()
    texts = texts_of(visitor.download("Save the loss curve as SVG"))
    assert VERDICT in texts and "η = 0.25" in texts[1] and label in texts[2] and "step" in texts


def video_of(visitor):
    visitor.page.get_by_role("combobox").select_option("30")  # a frame for each step
    visitor.page.get_by_label("More").click()
    return visitor.download("Save a video")


def assert_every_step(frames):
    """At this rate the run jumps across the valley, so every step changes much of the picture."""
    changed = [(np.abs(after - before) > 60).sum() for before, after in pairwise(frames)]
    assert len(frames) == STEPS + PAUSE and min(changed[:STEPS]) > 300 and max(changed[STEPS:]) < 30


def test_a_video_made_under_load_has_every_step(show):
    visitor = show(run={"start": [-4, 2], "lr": 0.48, "steps": STEPS})
    visitor.context.new_cdp_session(visitor.page).send("Emulation.setCPUThrottlingRate", {"rate": 3})
    with av.open(io.BytesIO(video_of(visitor))) as video:
        (stream,) = video.streams
        assert (
            "mp4" in video.format.name and stream.codec.name == "h264" and stream.format.name.endswith("420p")
        )
        assert video.duration == pytest.approx(1e6 * (STEPS + PAUSE) / 30)
        assert_every_step([frame.to_ndarray(format="gray").astype(np.int16) for frame in video.decode()])


def test_a_browser_that_cannot_encode_h264_makes_a_gif(show):
    visitor = show(run={"start": [-4, 2], "lr": 0.48, "steps": STEPS})
    visitor.page.evaluate("window.VideoEncoder = undefined")
    gif = Image.open(io.BytesIO(video_of(visitor)))
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    assert gif.format == "GIF" and orange(np.array(frames[-1]).astype(int)).sum() > 300
    assert_every_step([np.array(frame.convert("L"), dtype=np.int16) for frame in frames])


def test_the_command_line_writes_a_png_and_a_pdf(browser, tmp_path):
    for arguments in (["--figure", tmp_path / "a.png"], ["--figure", tmp_path / "a.pdf", "--view", "data"]):
        result = CliRunner().invoke(run, ["--example", "five", *map(str, arguments)])
        assert result.exit_code == 0, result.exception
    assert_cropped((tmp_path / "a.png").read_bytes())
    (page,) = pypdf.PdfReader(tmp_path / "a.pdf").pages
    assert VERDICT in page.extract_text() and not page.images and page.mediabox.width > page.mediabox.height


def test_a_figure_that_cannot_be_made_is_refused(browser, monkeypatch):
    stage = stage_of(model={"kind": "formula", "text": "x^2 + y^2"})
    with pytest.raises(InputError, match="only be a PNG"):
        figure.of_stage(stage, ".svg", "surface")
    with pytest.raises(InputError, match="must end in"):
        figure.of_stage(stage, ".jpg")
    monkeypatch.setattr(figure, "BROWSERS", ())
    with pytest.raises(InputError, match="Install one"):
        figure.of_stage(stage, ".png")
