"""Everything on the screen as one frozen value, and the migrations of its stored format."""

from gdviz.scene.scene import MOST_PINS, PROBLEMS, Data, Model, Pin, Scene, footprint
from gdviz.scene.view import Camera, View

__all__ = ["MOST_PINS", "PROBLEMS", "Camera", "Data", "Model", "Pin", "Scene", "View", "footprint"]
