"""One small data set, and a plain loop on it."""

import numpy as np

import gdviz

RANDOM = np.random.RandomState(1)
X = RANDOM.normal(2, 1.2, 30).round(2)
Y = (2 * X + 1 + RANDOM.normal(size=30)).round(2)
DATA = "x,y\n" + "\n".join(f"{x},{y}" for x, y in zip(X, Y, strict=True))
LIMIT = 2 / np.linalg.eigvalsh([[1, X.mean()], [X.mean(), np.mean(X**2)]])[-1]


def problem(**options):
    return gdviz.linear(X, Y, **options)


@np.errstate(all="ignore")
def loop(lr=0.02, steps=40, keep=0, x=X, y=Y, start=(0.0, 0.0)):
    """Rows of (b, w, mean squared error). It descends that error, and keeps a share of its last gradient."""
    (b, w), db, dw, rows = start, 0, 0, []
    for _ in range(steps + 1):
        residuals = w * x + b - y
        rows.append((b, w, np.mean(residuals**2)))
        db, dw = keep * db + 2 * np.mean(residuals), keep * dw + 2 * np.mean(residuals * x)
        b, w = b - lr * db, w - lr * dw
    return np.array(rows)


def printed(rows, line="Iteration {t}: w={w:.4f}, b={b:.4f}, cost={e:.4f}", every=1):
    lines = [line.format(t=t, b=b, w=w, e=e) for t, (b, w, e) in enumerate(rows.tolist())]
    return "\n".join(lines[::every])
