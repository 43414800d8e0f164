"""The commands, and how they end."""

from pathlib import Path
from typing import Any

import click

from gdviz import lessons
from gdviz.api import run_of
from gdviz.cli import flags, inputs, outputs, report, results, terminal
from gdviz.cli.flags import INPUT, OUTPUT
from gdviz.cli.homework import homework
from gdviz.cli.replay import replay
from gdviz.data.options import Ambiguous
from gdviz.errors import InputError
from gdviz.exports import figure, standalone

INTERRUPTED = 130  # the shells' exit code for Ctrl-C


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        terminal.use_signs_that_can_be_shown()
        return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            return context.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # whoever reads the output has seen enough, and Click ends quietly
        except Ambiguous as question:
            message = "\n  ".join([str(question), *flags.answers(question.choices)])
        except InputError as error:
            message = str(error)
        except OSError as error:  # files have their own messages, so this is standard output
            message = f"Cannot write the output: {outputs.reason(error)}."
        click.echo(f"gdviz: {message}", err=True)
        outputs.drop_unwritable_output()
        return context.exit(2)


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(package_name="gdviz")
@click.pass_context
def main(context: click.Context) -> None:
    """See gradient descent. With no command, open the dashboard."""
    if not context.invoked_subcommand:
        context.invoke(serve)


@main.command()
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 shares it with your network.")
@click.option("--base-path", default="", help="The sub-path, behind a reverse proxy.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(port: int | None, host: str, base_path: str, no_browser: bool) -> None:
    """Serve the dashboard."""
    from gdviz.ui.server import serve  # Streamlit is slow to import

    serve(host, port, not no_browser, base_path)


@main.command(cls=flags.Command)
@click.argument("file", required=False, type=INPUT)
@flags.problem_options("FILE")
@flags.options(flags.RUN)
@flags.result_options
@click.option("--figure", type=OUTPUT, help="Write one view as .png, or a flat one as .svg or .pdf.")
@click.option("--view", type=click.Choice(figure.VIEWS), help="The view for --figure.")
@click.option("--script", type=OUTPUT, help="Write a NumPy script that reproduces the run.")
def run(file: Path | None, as_json: bool, view: str | None, **options: Any) -> None:
    """Descend on FILE, which is a table or a saved scene, and say what happened.

    As FILE, - is standard input. As an output, it is standard output.
    """
    given, paths = results.split(options)
    if view and "figure" not in paths:
        raise InputError("--view chooses what --figure shows. Add --figure OUT.png.")
    outputs.check(file, paths.values())
    source = inputs.read_source(file, given)
    scene = inputs.scene_of(source, given)
    result = run_of(scene.problem(), scene.run)
    results.write(paths, result, scene, view)

    warnings = report.idle_flags(scene, given)
    if as_json:
        warnings += result.problem.fit.sample.notices if result.problem.fit else []
        text = results.as_json(result)
    else:
        cures = [(cure.label, inputs.flags_for(result.cured(cure), source, given)) for cure in result.cures()]
        text = report.report(result, scene, cures)
    results.show(text, warnings, paths)


@main.command(cls=flags.Command)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--lesson", "paths", multiple=True, type=INPUT, help="Add lessons of your own to the menu.")
def site(folder: Path, paths: tuple[Path, ...]) -> None:
    """Write the dashboard into FOLDER as static files, which compute in the visitor's browser."""
    from gdviz.site.build import build

    build(folder, [(path.name, inputs.content(path)) for path in paths], click.echo)


main.add_command(replay)
main.add_command(homework)


@main.command("lessons")
@click.argument("names", nargs=-1)
@click.option("--html", type=OUTPUT, help="Write the lessons NAMES, or lesson files, as one page.")
def list_lessons(names: tuple[str, ...], html: Path | None) -> None:
    """List the lessons, or export some as one deck."""
    if bool(names) != bool(html):
        raise InputError("To export a lesson, give both its NAME and --html.")
    if html:
        for name in names:
            outputs.check(inputs.lesson_file(name), [html])
        chosen = list(map(inputs.read_lesson, names))
        deck = chosen[0] if len(chosen) == 1 else lessons.deck(chosen)
        outputs.write({html: standalone.of_lesson(deck).encode()})
        return
    for name, lesson in lessons.lessons().items():
        click.echo(f"{name:<18} {lesson.title}")
