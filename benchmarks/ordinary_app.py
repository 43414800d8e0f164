"""The baseline: the same four views as an ordinary Streamlit app, with st.slider and st.plotly_chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
lr = st.sidebar.slider("Learning rate", 0.01, 0.6, 0.25, 0.01)
seed = st.sidebar.number_input("Seed", value=0)

random = np.random.default_rng(seed)
x = random.normal(1, 1, 40)
y = 1 + 2 * x + random.normal(size=40)
design = np.column_stack([np.ones(40), x])


def loss(w):
    return np.mean((w @ design.T - y) ** 2, axis=-1) / 2


path = np.zeros((201, 2))
for step in range(200):
    path[step + 1] = path[step] - lr * design.T @ (design @ path[step] - y) / 40
w0, w1 = np.linspace(-6, 8, 60), np.linspace(-3, 7, 60)
heights = loss(np.stack(np.meshgrid(w0, w1), axis=-1))

views = [
    [go.Surface(x=w0, y=w1, z=heights), go.Scatter3d(x=path[:, 0], y=path[:, 1], z=loss(path), mode="lines")],
    [go.Contour(x=w0, y=w1, z=heights), go.Scatter(x=path[:, 0], y=path[:, 1])],
    [go.Scatter(x=x, y=y, mode="markers"), go.Scatter(x=x, y=design @ path[-1], mode="lines")],
    [go.Scatter(y=loss(path))],
]
for column, traces in zip([*st.columns(2), *st.columns(2)], views, strict=True):
    column.plotly_chart(go.Figure(traces, {"meta": f"{lr} {seed}"}))
