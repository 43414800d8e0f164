"""`gdviz` and `python -m gdviz`."""

import signal


def main() -> None:
    # Ctrl-C ends the process outright while the libraries load, or their imports would print a traceback.
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from gdviz import cli

    signal.signal(signal.SIGINT, usual)
    cli.main(prog_name="gdviz")


if __name__ == "__main__":
    main()
