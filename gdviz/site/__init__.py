"""The dashboard as static files: the same session, run by Pyodide in a worker of the visitor's browser."""
