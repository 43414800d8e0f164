"""`gdviz homework`: a link for each student of a roster, and the key to mark them by."""

import re
from pathlib import Path
from urllib.parse import urlencode

import click

from gdviz import storage
from gdviz.cli import inputs, outputs
from gdviz.cli.flags import INPUT, OUTPUT
from gdviz.data.roster import read_roster
from gdviz.errors import InputError
from gdviz.exports.spreadsheet import as_csv
from gdviz.lessons.homework import Answer, answer_key
from gdviz.lessons.lesson import Lesson
from gdviz.text import count

OWN_DASHBOARD = "http://127.0.0.1:8501/"


@click.command()
@click.argument("file")
@click.option("--roster", required=True, type=INPUT, help="The students' IDs: text, CSV or a workbook.")
@click.option("--key", required=True, type=OUTPUT, help="Write each student's answers, as CSV.")
@click.option("--links", default="-", type=OUTPUT, help="Write their links here, as CSV.")
@click.option(
    "--url", default=OWN_DASHBOARD, show_default=True, help="The address of your site or dashboard."
)
@click.option("--site-lesson", metavar="NAME", help="The lesson's name, if it is built into that site.")
@click.option("--column", help="The roster's column of IDs.")
@click.option("--encoding", help="The roster's encoding, such as cp1251.")
def homework(
    file: str,
    roster: Path,
    key: Path,
    links: Path,
    url: str,
    site_lesson: str | None,
    column: str | None,
    encoding: str | None,
) -> None:
    """Make a link and the answers for each student, from the seeded lesson FILE.

    A page cannot keep a secret from a student who looks for it, so mark from the key.
    """
    for source in (inputs.lesson_file(file), roster):
        outputs.check(source, [key, links])
    lesson = inputs.read_lesson(file)
    students = read_roster(inputs.content(roster), column, encoding)
    address = _address(url, lesson, site_lesson or (None if inputs.lesson_file(file) else file))
    link_rows = [(student, f"{address}&{urlencode({'student': student})}") for student in students]
    key_rows = [(student, *answer) for student in students for answer in answer_key(lesson, student)]
    if not key_rows:
        raise InputError("No step of this lesson has a goal, so there is nothing to mark. Give a step one.")
    key_table = as_csv([("student", *Answer._fields), *key_rows])
    link_table = as_csv([("student", "link"), *link_rows])
    outputs.write({key: _encoded(key_table, key), links: _encoded(link_table, links)})
    click.echo(
        f"Wrote the key for {count(len(students), 'student')}, from {students[0]} on, to {key}.", err=True
    )
    if url == OWN_DASHBOARD:
        click.echo(
            "These links need gdviz on each student's computer. To use your site, give --url.", err=True
        )


def _encoded(table: str, path: Path) -> bytes:
    """Without a byte order mark, Excel misreads a file's names and questions that are not in ASCII."""
    return table.encode("utf-8" if outputs.is_standard_output(path) else "utf-8-sig")


def _address(url: str, lesson: Lesson, name: str | None) -> str:
    """The address of the lesson, by its name if the page has it, or else with the lesson inside."""
    if not url.startswith(("http://", "https://")) or re.search(r"[\s?#;]", url):
        raise InputError("--url needs the page's plain address, such as https://example.org/gdviz/.")
    if name:
        return f"{url}?{urlencode({'lesson': name})}"
    if packed := storage.packed(lesson.model_dump(), storage.LINK_CHARACTERS // 2):
        return f"{url}?own={packed}"
    raise InputError(
        "This lesson is too long to travel in a link. Build it into a site with gdviz site FOLDER "
        "--lesson FILE, and give its name there to --site-lesson."
    )
