"""Starting the dashboard."""

from pathlib import Path

from streamlit.web import cli

SCRIPT = Path(__file__).parent / "launch" / "dashboard.py"


def serve(host: str, port: int | None, browser: bool, base_path: str) -> None:
    """Without a port, Streamlit takes the first free one from 8501."""
    options = {
        "server.address": host,
        "server.headless": not browser,
        "server.baseUrlPath": base_path,
        "server.port": port,
    }
    cli.main(
        ["run", str(SCRIPT), *(f"--{name}={value}" for name, value in options.items() if value is not None)]
    )
