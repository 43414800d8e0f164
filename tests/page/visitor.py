"""A visitor who drives a Session as a host does, and keeps the player's side of the protocol."""

import base64
import json

from gdviz.session.session import Session

HOSTILE = "![p](http://example.invalid/p.png) <b>*x*</b> $y$"


def strictly(raw):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return json.loads(raw, parse_constant=refuse)


def flattened(controls):
    return [each for control in controls for each in (control, *flattened(control["children"]))]


class Visitor:
    """Unless it is `thorough`, it does not ask for the slow parts of the picture until a test does."""

    def __init__(self, query="", thorough=False, **site):
        self.session, self.bodies, self.thorough = Session(query, **site), {}, thorough
        self.look()

    def reload(self, query=None):
        """The same browser with a new session, as after a reload or a restart of the server."""
        entries, query = self.head["kept"], self.query if query is None else query
        keys = [key for entry in entries.values() if entry for key in entry["items"]]
        items = self.send("send_items", keys=keys).head["items"]
        return Visitor(query, self.thorough).send("restore", query=query, entries=entries, items=items)

    @property
    def scene(self):
        return self.session.scene

    @property
    def query(self):
        return self.head["query"]

    @property
    def said(self):
        return " ".join(notice["text"] for notice in self.head["notices"])

    @property
    def offers(self):
        return {offer["label"]: offer["action"] for each in self.head["notices"] for offer in each["offers"]}

    @property
    def notes(self):
        return [control["value"] for control in self.controls if control["type"] == "note"]

    def part(self, name):
        if self.head["parts"][name] not in self.bodies:
            self.send("resend", held=list(self.bodies))
        return self.bodies[self.head["parts"][name]]

    def look(self):
        message = strictly(self.session.message())
        self.head, known = message["head"], self.bodies | message["bodies"]
        self.bodies = {key: known[key] for key in self.head["parts"].values() if key in known}
        self.controls = flattened(strictly(json.dumps(self.session.controls(folded=True))))
        assert "fault in gdviz" not in self.said
        assert "example.invalid" not in str([(each["label"], each["help"]) for each in self.controls])
        for name in self.head["parts"] if self.thorough else ():
            self.part(name)
        return self

    def send(self, do, **arguments):
        self.session.act({"do": do, **arguments})
        return self.look()

    def accept(self, label):
        (action,) = [action for offer, action in self.offers.items() if label in offer]
        return self.send(**action)

    def control(self, name):
        """By its id, its label, or the start of its label."""
        usable = [each for each in self.controls if each["id"]]
        exact = [each for each in usable if name in (each["id"], each["label"])]
        (one,) = exact or [each for each in usable if each["label"].startswith(name)]
        return one

    def options(self, name):
        return dict(self.control(name)["options"])

    def set(self, name, value):
        return self.send("set", id=self.control(name)["id"], value=value)

    def click(self, name):
        return self.set(name, True)

    def upload(self, name, content):
        return self.set("file", (name, content.encode() if isinstance(content, str) else content))

    def download(self, name):
        file = self.click(name).head["download"]
        self.send("downloaded", id=file["id"])
        return base64.b64decode(file["content"])

    def choose(self, name, title):
        """Pick the first option whose title starts so."""
        return self.set(name, next(key for key, each in self.options(name).items() if each.startswith(title)))

    def cure(self, label=""):
        cure = next(cure for cure in self.part("cures") if label in cure["label"])
        return self.send("cure", **cure, of=self.head["parts"]["cures"])

    def unfold(self):
        return self.click("Share and export").click("Write a lesson")
