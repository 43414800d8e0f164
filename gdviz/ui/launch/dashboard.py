"""The dashboard, as the `gdviz` command runs it."""

from gdviz.ui import main

main()
