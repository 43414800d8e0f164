"""What gdviz says about someone else's run."""

from dataclasses import dataclass

import numpy as np

from gdviz.diagnosis.verdicts import Explanation, Verdict
from gdviz.replays import clues
from gdviz.replays.finding import Finding
from gdviz.replays.fixes import FIXES, Change, Fix
from gdviz.replays.losses import conventions
from gdviz.solvers import SOLVERS
from gdviz.text import Notation, count, listing, number

SHOWN_WEIGHTS = 8
SYMBOLS = {"beta": "β", "beta2": "β₂", "decay": "weight decay", "weight_decay": "weight decay"}
RATE_FAULTS = (Verdict.DIVERGING, Verdict.CYCLING)


@dataclass(frozen=True)
class Worked:
    """The step at which the two runs part, with a row for each weight."""

    heading: str
    head: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Answer:
    title: str
    headline: str
    evidence: list[str]  # the most telling first
    notes: list[str]  # how the log was read
    worked: Worked | None = None
    changes: tuple[tuple[str, Change], ...] = ()  # for each library

    def __str__(self) -> str:
        lines = [f"{self.title} {self.headline}".strip(), *self.evidence, *self.notes]
        if self.worked:
            table = [self.worked.head, *self.worked.rows]
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            lines += ["", self.worked.heading]
            lines += ["  " + "  ".join(map(str.rjust, row, widths)) for row in table]
        for library, (wrong, right) in self.changes:
            lines += ["", f"In {library}, change code like this:"]
            lines += [f"  - {line}" for line in wrong.splitlines()]
            lines += [f"  + {line}" for line in right.splitlines()]
        return "\n".join(lines)


@np.errstate(all="ignore")
def answer(finding: Finding, verdict: Explanation, notation: Notation) -> Answer:
    """`verdict` is what would be said of this path if gdviz had made it."""
    writer = Writer(finding, verdict, notation)
    if finding.mistake == "unexplained":
        return writer.unexplained()
    return writer.mistaken() if finding.mistake else writer.right()


def _present(*sentences: str) -> list[str]:
    return [sentence for sentence in sentences if sentence]


def _changes(fix: Fix) -> tuple[tuple[str, Change], ...]:
    return ("NumPy", fix.numpy), ("PyTorch", fix.torch)


class Writer:
    """A sentence that does not apply is empty."""

    def __init__(self, finding: Finding, verdict: Explanation, notation: Notation) -> None:
        self.finding, self.match, self.verdict, self.notation = finding, finding.match, verdict, notation
        self.names = finding.problem.names(notation)
        self.loss_check = finding.loss_check.sentence if finding.loss_check else ""

    # The three answers

    def right(self) -> Answer:
        finding, verdict = self.finding, self.verdict
        if finding.rests:
            doubt = "Either the run began there, or the log holds one array again and again: append a copy."
            evidence, fix = _present(doubt, self.loss_check), FIXES["aliased_history"]
            title, headline = "This log shows no step.", "Every row is at the optimum."
            return Answer(title, headline, evidence, self.notes(), changes=_changes(fix))
        code = "Your code looks right" if self.match.estimated or self.match.also else "Your code is right"
        evidence = [self.rule(), self.doubt(), self.nan(), verdict.evidence, self.rate()]
        wrong_loss = finding.loss_check and not finding.loss_check.right
        evidence.insert(0 if wrong_loss else len(evidence), self.loss_check)
        title, headline = f"{code}.", f"{verdict.title} {verdict.headline}"
        if verdict.verdict in RATE_FAULTS and finding.settings.method.rate:
            title, headline = f"{code}, and the rate is wrong.", verdict.headline
        elif wrong_loss:
            title = "Your update is right, but check your loss."
        return Answer(title, headline, _present(*evidence), self.notes())

    def mistaken(self) -> Answer:
        finding, fix = self.finding, FIXES[str(self.finding.mistake)]
        variant, times = finding.rule.variant, finding.times_stated or 1
        involved = [self.names[index] for index in (variant.involved if variant else ())]
        times_rows = round(2 * times / (finding.batch_rows or 1)) / 2  # to the nearest half
        multiple = {2: "twice ", 0.5: "half "}.get(times_rows, "")
        blanks = {
            "weights": listing(involved) if involved else "",
            "times": number(times),
            "stated": number(finding.log.lr or 0),
            "rows": f"{multiple}the number of rows",
        }
        evidence = [fix.cause.format(**blanks)]
        if not finding.aliased:
            harmless = self.verdict.verdict == Verdict.CONVERGED or (
                self.verdict.verdict == Verdict.CONVERGING and finding.mistake == "sequential_update"
            )
            outcome = "It converges all the same." if harmless else ""
            evidence += [self.parting(), outcome, self.nan(), self.rule(), self.doubt(), self.loss_check]
        title, headline = "Your code has a mistake.", fix.headline.format(**blanks)
        return Answer(title, headline, _present(*evidence), self.notes(), self.worked(), _changes(fix))

    def unexplained(self) -> Answer:
        finding = self.finding
        clue = clues.clue(finding.problem, finding.seen, self.names)
        first, last = finding.problem.loss(finding.seen.weights[[0, -1]])
        losses = f"{self.notation.E} goes from {number(first, 4)} to {number(last, 4)}."
        stopped = "" if self.match.complete else "The search stopped before it had tried its rarest rules."
        evidence = _present(clue, self.angle(), self.nan(), losses, self.loss_check, stopped)
        title = "No rule that I know explains it."
        if clue.startswith(clues.OTHER_DATA):
            evidence[0] = clue.removeprefix(clues.OTHER_DATA).strip()
            return Answer(title, clues.OTHER_DATA, evidence, self.notes(), self.worked())
        return Answer(title, self.parting(), evidence, self.notes(), self.worked())

    # Their sentences

    def rule(self) -> str:
        match, rule = self.match, self.finding.rule
        solver, lr = SOLVERS[rule.solver], self.notation.lr
        equals = "≈" if match.estimated else "="
        parts = [f"{lr} {equals} {number(match.rate, 4)}"] if solver.rate else []
        if rule.decay:
            parts[0] += " · " + rule.decay.formula.format(k=number(match.values["k"], 4))
        elif match.factors is not None:
            first, last = match.rate * match.factors[[0, -1]]
            parts = [f"a rate that changes, from {lr} = {number(first)} to {number(last)}"]
        values = {"beta": solver.momentum} if solver.momentum else {}
        values |= {name: value for name, value in match.values.items() if name in SYMBOLS}
        parts += [f"{SYMBOLS[name]} {equals} {number(value, 4)}" for name, value in values.items()]
        words = solver.noun + (f" with {listing(parts)}" if parts else "")
        if rule.batch_size:
            size = f"about {rule.batch_size}" if match.estimated else str(rule.batch_size)
            batches = "single rows" if rule.batch_size == 1 else f"batches of {size} rows"
            words += f", on {batches}" + (" in order" if match.fit else "")
        if match.scaling.words:
            words += f", on {match.scaling.words}"
        if match.estimated:
            return f"Its steps vary like those of {words}. The batches are unknown, so this is no proof."
        return f"Apart from that, it is {words}." if match.mistake else f"It is {words}."

    def rate(self) -> str:
        """The loss convention, and what the rate is under it."""
        finding, lr = self.finding, self.notation.lr
        if not finding.is_explained or self.match.factors is not None:
            return ""
        if finding.convention:
            name, factor = finding.convention
            own = f"{lr} = {number(self.match.rate / factor, 4)}"
            if factor == 1:
                return f"Your loss is {name}, as here." if finding.problem.rows else ""
            return (
                f"Your loss is {name}, under which that is {own}: divide any rate here by {number(factor)}."
            )
        if finding.times_stated and abs(finding.times_stated - 1) > 0.05:
            stated = number(finding.log.lr or finding.log.optimizer_lr or 0)
            return (
                f"Its steps are {number(finding.times_stated)} times what your rate of {stated} gives here."
            )
        if (
            finding.times_stated
            or finding.settings.method.rate != "gradient"
            or not finding.problem.quadratic
        ):
            return ""
        here, *others = conventions(finding.problem, finding.batch_rows).items()
        twins = [
            f"{number(self.match.rate / factor, 4)} under {name}" for name, factor in others if factor == 2
        ]
        return f"That rate is for {here[0]}; the same steps come from {twins[0]}." if twins else ""

    def doubt(self) -> str:
        if not self.match.also:
            return ""
        others = listing(word.replace("_", " ") for word in self.match.also)
        return f"The log cannot rule out every mistake ({others}): log more steps or digits."

    def nan(self) -> str:
        log = self.finding.log
        if log.nan_at is None:
            return ""
        largest = np.abs(self.finding.seen.weights[-1]).max()
        grown = f", after a weight has grown to {number(largest, 2)}" if largest > 1e6 else ""
        return f"Your log turns to nan or inf at step {log.nan_at:,}{grown}."

    def parting(self) -> str:
        step = self.finding.parts_at
        other = "plain descent" if self.finding.mistake == "unexplained" else "the correct run"
        return f"It parts from {other} at step {step:,}." if step else ""

    def _before(self, step: int) -> int:
        """The last known step before this one."""
        finding = self.finding
        return step - 1 if finding.is_filled else int(finding.rows[finding.rows < step][-1])

    def angle(self) -> str:
        finding, step = self.finding, self.finding.parts_at
        if not step:
            return ""
        degrees = clues.angle(finding.problem, finding.path[self._before(step)], finding.path[step])
        downhill = self.notation.write("−∇{E}")
        return "" if degrees is None else f"Step {step:,} is at {number(round(degrees, 1))}° to {downhill}."

    def notes(self) -> list[str]:
        finding, order, rule = self.finding, self.match.order, self.finding.rule
        notes = []
        if order != tuple(sorted(order)):
            columns = [self.names[index] for index in np.argsort(order)]
            last = (
                finding.problem.linear
                and finding.problem.linear.design.intercept
                and order[0] == len(order) - 1
            )
            notes.append(
                "The log has the intercept last." if last else f"The log's columns are {listing(columns)}."
            )
        if rule.updates > 1:
            notes.append(
                f"Each step of the log is {count(rule.updates, 'update')}, which are the steps here."
            )
        if finding.seen.steps[0]:
            notes.append(f"Step 0 here is your step {finding.seen.steps[0]:,}.")
        if finding.rows[-1] >= len(finding.rows):
            way = "are the rule's own" if finding.is_filled else "are unknown, and drawn as straight lines"
            notes.append(f"The steps between the log's {count(len(finding.rows), 'row')} {way}.")
        return notes

    def worked(self) -> Worked | None:
        finding, step, notation = self.finding, self.finding.parts_at, self.notation
        if not step:
            return None
        settings, earlier = finding.settings, self._before(step)
        before, theirs = finding.path[earlier], finding.path[step]
        gradient, correct = finding.problem.gradient(before), finding.correct.weights[step, 0]
        by_hand = settings.method.momentum == 0 and not finding.rule.batch_size and earlier == step - 1
        head = ["", f"Step {earlier:,}", notation.write("∇{E}"), "Correct", "Yours"]
        if by_hand:
            head = ["", notation.write("Correct: {w} − {lr} × ∇{E}"), "Yours"]
        rows, lr = [], settings.lr or 0
        for index, name in enumerate(self.names[:SHOWN_WEIGHTS]):
            w, g = before[index], gradient[index]
            cells = [number(value, 5) for value in (w, g, correct[index])]
            if by_hand:
                factor = f"({cells[1]})" if g < 0 else cells[1]
                cells = [f"{cells[0]} − {number(lr, 5)} × {factor} = {number(w - lr * g, 5)}"]
            rows.append([name, *cells, number(theirs[index], 5)])
        return Worked(f"Step {step:,}, worked by hand", head, rows)
