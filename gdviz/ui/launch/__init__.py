"""The dashboard as a server. Streamlit reads its settings from .streamlit, beside `process.visit`."""
