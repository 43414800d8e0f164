"""A run's verdict is that of the first rule that holds: proofs, then where it rests, then how it moves."""

import numpy as np

from gdviz.diagnosis.rules import moving, proofs, resting
from gdviz.diagnosis.rules.base import Rule
from gdviz.diagnosis.statistics import RunStatistics

RULES: list[Rule] = [
    proofs.Separable(),
    resting.LeftDomain(),
    proofs.OverLimit(),
    proofs.OverLimitOnSaddle(),
    proofs.Bottomless(),
    moving.Overflowed(),
    moving.BurstOut(),
    resting.Arrived(),
    proofs.OnLimit(),
    proofs.UnderLimit(),
    resting.Trapped(),
    resting.OnSaddle(),
    resting.OnPlateau(),
    moving.BlownUp(),
    moving.InTheNoise(),
    moving.TrappedInTheNoise(),
    moving.NoiseDominated(),
    resting.Stalled(),
    moving.FallingForEver(),
    moving.Bouncing(),
    proofs.HeldBack(),
    moving.Improving(),
    moving.Unclear(),
]


def judge(stats: RunStatistics) -> list[Rule]:
    """The rule that decides each run."""
    deciding = np.full(len(stats.runs), -1)
    for place, rule in enumerate(RULES):
        if not (waiting := deciding < 0).any():
            break
        deciding[waiting & rule.holds(stats)] = place
    return [RULES[place] for place in deciding]
