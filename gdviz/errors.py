"""The error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do."""


class BadValue(InputError):
    """A setting's value is refused. The parts are kept, since the page calls a setting by its label."""

    def __init__(self, field: str, objection: str) -> None:
        super().__init__(field, objection)
        self.field, self.objection = field, objection

    def __str__(self) -> str:
        name = {"lr": "The learning rate", "start": "The start"}.get(self.field, self.field[:60])
        return f"{name} {self.objection}"
