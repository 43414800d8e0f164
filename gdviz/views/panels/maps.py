"""The tabs that map many runs. A click on a map loads that run."""

from gdviz.views import maps
from gdviz.views.figures import maps as pictures
from gdviz.views.panels.blocks import Block, figure, text
from gdviz.views.stage import Stage


def rates(stage: Stage) -> list[Block]:
    settings = stage.settings
    found = stage.computed(maps.over_rates, stage.problem, settings.replace(lr=None), stage.stability)
    picture = pictures.steps_by_rate(found, settings.lr or 1.0, stage.stability.limit, stage.notation)
    return [
        figure(picture, "pick"),
        text(f"{len(found.x)} real runs of up to {found.settings.steps:,} steps. Click one to load it."),
    ]


def momentum(stage: Stage) -> list[Block]:
    settings = stage.settings
    shape = maps.with_momentum(settings).replace(lr=None, hyperparameters={})
    found = stage.computed(maps.over_momentum, stage.problem, shape, extra=2**21)
    plain = settings.method.momentum is not None
    here = (settings.lr or 0.0, settings.method.momentum) if plain else None
    size, steps = f"{len(found.x)} × {len(found.y)}", found.settings.steps
    runs = f"{size} real runs of {shape.method.noun}, {steps:,} steps each."
    return [
        figure(pictures.rate_by_momentum(found, here, stage.notation), "pick"),
        text(runs, "Click one to load it."),
    ]


def basins(stage: Stage) -> list[Block]:
    settings = (
        stage.settings if stage.frame.is_slice else stage.settings.replace(start=tuple(stage.frame.centre))
    )
    found = stage.computed(maps.over_starts, stage.frame, settings, stage.stability)
    picture = pictures.basins(found, stage.frame, stage.start, stage.notation)
    return [
        figure(picture, "pick"),
        text(
            f"{found.values.size:,} starts, coloured by the minimum that each goes to. Click to start there."
        ),
    ]
