"""The dashboard, for `streamlit run app.py`."""

import streamlit as st

from gdviz.ui.launch import process

app = st.App(process.visit, middleware=process.MIDDLEWARE, lifespan=process.lifespan)

if __name__ == "__main__":  # Streamlit's AppTest runs this file as a script
    process.visit()
