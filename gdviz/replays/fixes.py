"""What each mistake is, in words, and the line to change."""

from dataclasses import dataclass

Change = tuple[str, str]  # what the code probably says, and what it should say


@dataclass(frozen=True)
class Fix:
    headline: str
    cause: str
    numpy: Change
    torch: Change


FIXES = {
    "wrong_sign": Fix(
        "It steps uphill.",
        "Each step adds the gradient instead of subtracting it, as when the residual is y − ŷ and not ŷ − y.",
        ("w += lr * grad", "w -= lr * grad  # with grad from (prediction - y)"),
        ("w += lr * w.grad", "w -= lr * w.grad  # and neither maximize=True nor (-loss).backward()"),
    ),
    "sequential_update": Fix(
        "It updates the weights one after another.",
        "A later weight's gradient is computed after an earlier weight has already moved.",
        (
            "b -= lr * grad_b(w, b)\nw -= lr * grad_w(w, b)",
            "db, dw = grad_b(w, b), grad_w(w, b)\nb, w = b - lr * db, w - lr * dw",
        ),
        (
            "for p in params:\n    loss_of(model).backward()\n    p.data -= lr * p.grad",
            "loss_of(model).backward()  # once\nfor p in params:\n    p.data -= lr * p.grad",
        ),
    ),
    "frozen_weight": Fix(
        "It never updates {weights}.",
        "The other weights follow their gradients, so it can only find the best fit with {weights} fixed.",
        ("w -= lr * dw", "w -= lr * dw\nb -= lr * db  # a line for every weight"),
        ("optimizer = SGD([w], lr)", "optimizer = SGD([w, b], lr)  # each with requires_grad=True"),
    ),
    "swapped_gradients": Fix(
        "It swaps two gradients.",
        "{weights} each get the other's gradient.",
        ("db, dw = gradient(w, b)  # which returns dw, db", "dw, db = gradient(w, b)"),
        ("db, dw = torch.autograd.grad(loss, [w, b])", "dw, db = torch.autograd.grad(loss, [w, b])"),
    ),
    "missing_feature": Fix(
        "Its gradient lacks the factor x.",
        "Every weight moves by the mean residual, which is the gradient of the intercept alone.",
        ("dw = np.mean(residual)", "dw = X.T @ residual / n"),
        ("dw = residual.mean()", "dw = X.T @ residual / n  # or leave it to loss.backward()"),
    ),
    "stale_gradient": Fix(
        "It computes the gradient only once.",
        "Every step repeats the first, so the path is a straight line that cannot stop at the optimum.",
        (
            "grad = gradient(w)\nfor step in range(steps):\n    w -= lr * grad",
            "for step in range(steps):\n    grad = gradient(w)\n    w -= lr * grad",
        ),
        (
            "loss_of(model).backward()\nfor step in range(steps):\n    optimizer.step()",
            "for step in range(steps):\n    optimizer.zero_grad()\n    loss_of(model).backward()\n"
            "    optimizer.step()",
        ),
    ),
    "accumulated_gradient": Fix(
        "It never resets the gradient.",
        "Each step uses the sum of all the gradients so far, which is momentum with no friction (β = 1).",
        ("grad += X.T @ residual / n", "grad = X.T @ residual / n  # or zero it at the top of the loop"),
        ("loss.backward()\noptimizer.step()", "optimizer.zero_grad()\nloss.backward()\noptimizer.step()"),
    ),
    "broadcast": Fix(
        "It compares every prediction with every y.",
        "Shapes (n, 1) and (n,) subtract to an n × n table, so the model learns the mean of y.",
        ("residual = X @ w - y", "residual = (X @ w).ravel() - y.ravel()"),
        ("loss = loss_fn(model(X), y)", "loss = loss_fn(model(X).flatten(), y.flatten())"),
    ),
    "overwritten_weights": Fix(
        "It overwrites the weights with the step.",
        "The weights become minus the rate times the gradient, which is what =- does in place of -=.",
        ("w =- lr * grad", "w -= lr * grad"),
        ("w.data =- lr * w.grad", "w.data -= lr * w.grad"),
    ),
    "aliased_history": Fix(
        "The log holds one array again and again.",
        "Updating that array in place changed every row, so the log shows only where the run ended.",
        ("history.append(w)", "history.append(w.copy())"),
        ("history.append(w.detach())", "history.append(w.detach().clone())"),
    ),
    "summed_gradient": Fix(
        "It sums the gradient instead of averaging it.",
        "Its steps are {times} times what the rate {stated} gives, and that is {rows}.",
        ("grad = X.T @ residual", "grad = X.T @ residual / n"),
        ('loss_fn = MSELoss(reduction="sum")', 'loss_fn = MSELoss(reduction="mean")'),
    ),
}
