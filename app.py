"""The dashboard, for `streamlit run app.py`."""

from gdviz.ui import main

main()
