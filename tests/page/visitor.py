"""The dashboard under AppTest, with a stand-in for the player that keeps its side of the protocol."""

import json
from pathlib import Path

from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

APP = Path(__file__).parents[2] / "app.py"
HOSTILE = "![p](http://example.invalid/p.png) <b>*x*</b> $y$"
STAYS_TEXT = ("text", "code", "bidi_component", "dataframe")


def strictly(raw):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return json.loads(raw, parse_constant=refuse)


class Visitor:
    def __init__(self, url="http://localhost:8501/", **query):
        self.app, self.bodies, self.count = AppTest.from_file(APP, default_timeout=300), {}, 0
        self.app.context["url"] = url
        self.app.query_params.update(query)
        self.unfolded = False
        self.run()

    @property
    def page(self):
        return self.app.session_state["page"]

    @property
    def scene(self):
        return self.page.scene

    @property
    def address(self):
        return dict(self.app.query_params)

    @property
    def said(self):
        return " ".join(notice["text"] for notice in self.head["notices"])

    @property
    def offers(self):
        return {offer["label"]: offer["action"] for each in self.head["notices"] for offer in each["offers"]}

    def part(self, name):
        return self.bodies[self.head["parts"][name]]

    def run(self):
        """One rerun, and another for the parts that were slow. After it there is always a whole picture."""
        self._receive()
        if self._lacking():
            self._post({"do": "resend", "held": list(self.bodies)})
            self._receive()
        assert not self._lacking(), self.said
        assert {"surface", "loss", "live"} <= set(self.head["parts"])
        return self

    def _lacking(self):
        return [name for name, key in self.head["parts"].items() if key not in self.bodies]

    def _post(self, action):
        self.count += 1
        numbered = json.loads(json.dumps(action)) | {"page": self.head["page"], "number": self.count}
        self.app.session_state["player"] = {"actions": [numbered]}

    def _receive(self):
        self.app.session_state["sharing"] = self.app.session_state["writing"] = self.unfolded
        self.app.run()
        assert not self.app.exception, self.app.exception[0].proto
        (player,) = self.app.get("bidi_component")
        message = strictly(player.proto.bytes)
        self.head, known = message["head"], self.bodies | message["bodies"]
        self.bodies = {key: known[key] for key in self.head["parts"].values() if key in known}
        assert "fault in gdviz" not in self.said
        assert "example.invalid" not in self.markdown()

    def markdown(self):
        """All the text that Streamlit would read as Markdown."""
        protos = [getattr(node, "proto", None) for node in self.app if node.type not in STAYS_TEXT]
        fields = ("label", "help", "body", "title", "caption", "text")
        protos += [getattr(proto, "dialog", None) for proto in protos]
        return " ".join(str(getattr(proto, field, "")) for proto in protos for field in fields)

    def send(self, do, **arguments):
        self._post({"do": do, **arguments})
        return self.run()

    def accept(self, label):
        (action,) = [action for offer, action in self.offers.items() if label in offer]
        return self.send(**action)

    def widgets(self):
        return [node for node in self.app if isinstance(node, Widget)]

    def widget(self, label):
        found = [each for each in self.widgets() if getattr(each, "label", "").startswith(label)]
        (one,) = [each for each in found if each.label == label] or found
        return one

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def click(self, label):
        return self.set(label, True)

    def upload(self, name, content):
        raw = content.encode() if isinstance(content, str) else content
        return self.set("Data, a scene or a lesson", (name, raw, "application/octet-stream"))

    def unfold(self):
        self.unfolded = True
        return self.run()
