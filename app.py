"""The dashboard, for `streamlit run app.py`."""

from gdviz.ui.launch.process import visit

visit()
