"""Recording the steps of a PyTorch optimizer, without importing PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gdviz import limits
from gdviz.errors import InputError


class History(list[list[float]]):
    """A row of weights for the start and for each step, with the optimizer's first learning rate."""

    lr: float | None = None


@contextmanager
def record(optimizer: Any) -> Iterator[History]:
    """Collect the weights at the start and after each `optimizer.step()`, for `replay`.

    Args:
        optimizer: A `torch.optim` optimizer. The loop inside the `with` block needs no change.

    Returns:
        A context manager that gives the history, a list that grows with each step.

    Example:
        with gdviz.record(optimizer) as history:
            train(model, optimizer)
        gdviz.replay(gdviz.linear(X, y), history)
    """
    if not hasattr(optimizer, "register_step_post_hook"):
        raise InputError(
            f"record takes a torch.optim optimizer, not {type(optimizer).__name__}. "
            "In any other loop, append a copy of the weights to a list after each step."
        )
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    size = sum(parameter.numel() for parameter in parameters)
    limits.require(size, limits.WEIGHTS, "weights to record", "gdviz replays linear and logistic models.")
    history = History()

    def keep(*_: Any) -> None:
        history.append([value for parameter in parameters for value in parameter.detach().flatten().tolist()])

    def keep_the_start(*_: Any) -> None:
        if not history:  # the block may set the weights itself before its first step
            history.lr = float(optimizer.param_groups[0].get("lr", 0)) or None
            keep()

    hooks = [optimizer.register_step_pre_hook(keep_the_start), optimizer.register_step_post_hook(keep)]
    try:
        yield history
    finally:
        for hook in hooks:
            hook.remove()
