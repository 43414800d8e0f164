"""Text files: which separator makes a table of numbers, and the cells that it gives."""

import codecs
import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from gdviz import limits
from gdviz.data import literals
from gdviz.data.cells import quoted, reporting
from gdviz.data.grid import SPARE_LINES, Grid, require_size
from gdviz.data.layout import is_value
from gdviz.data.options import ENCODINGS, SEPARATORS, Notice, ReadOptions
from gdviz.errors import InputError

SAMPLE_LENGTH = 2**17  # characters; the csv module takes no longer cell
SAMPLE_LINES = 60
OTHER_FORMAT = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{]|<(?:!doctype|html|table|\?xml)|%PDF)', re.IGNORECASE)
UNSPLIT = re.compile(r"\d[\t;|,]|[\t;|,] *-?\d|\d +-?\d")  # a number stuck to something else

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file


class TextFile:
    """A file's text from below the skipped lines, and its separator."""

    def __init__(self, raw: bytes, options: ReadOptions) -> None:
        text, self.encoding = _decoded(raw, options.encoding)
        separator, skip = options.separator, options.skip or 0
        in_doubt = not options.encoding and not self.encoding.startswith("utf")
        self.notices = [_encoding_notice(raw)] if in_doubt else []
        if not (separator or skip) and (table := literals.as_csv(text)):
            text, separator = table, ","
            self.notices.append(Notice("The values in brackets were set out as a table.", urgent=False))
        text = _checked(text)
        self.last_line = text.count("\n") + (not text.endswith("\n"))
        require_size(self.last_line, 1)
        if declared := re.match(r'"?sep=([\t;|, ])"?[\t;|,]*\r?\n', text, re.IGNORECASE):
            separator = separator or next(each for each in SEPARATORS if each == declared[1])
            skip = max(skip, 1)
        self.first_line = skip + 1
        self.text = _unwrapped("".join(text.split("\n", skip)[skip:]) if skip else text)
        sample = _sample_lines(self.text)
        self.separator = self.delimiter = separator or max(SEPARATORS, key=lambda each: _merit(sample, each))
        if self.separator == " " and _has_wide_gaps(self.text, sample):
            self.text, self.delimiter = "\n".join(map(_tabbed, reporting(self.text.split("\n")))), "\t"
        widths = Counter(map(len, _split_each(_sample_lines(self.text), self.delimiter)))
        require_size(self.last_line, max(widths, key=widths.__getitem__, default=1))

    def grid(self) -> Grid:
        return Grid.of(reporting(self.rows(self.text, self.first_line), self.last_line))

    def rows(self, text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """Each row of a part of the text, with the line that it starts on."""
        if self.delimiter != " ":  # blanks may only pad the cells
            require_size(1, text.count(self.delimiter))
        line, width = first_line, 1
        try:
            for row in _split(map(self._splittable, io.StringIO(text, newline=None)), self.delimiter):
                breaks = "".join(row).count("\n")
                if breaks and self._hides_rows(row, width):
                    raise csv.Error
                yield line, row
                line, width = line + 1 + breaks, len(row) or width
        except csv.Error:
            raise InputError(
                f'A quote (") on line {line} is not closed, and hides the rows below. Remove it.'
                if '"' in text
                else f"Line {line} is far too long for a table. Put each row on a line of its own."
            ) from None

    def _splittable(self, line: str) -> str:
        """Even a series that lies in a row has a limit, and a list of its cells would fill the memory."""
        if len(line) > limits.ROWS:
            limits.require(
                line.count(self.delimiter), limits.ROWS, "cells in one line", "Use a sample of them."
            )
        return line

    def _hides_rows(self, row: list[str], width: int) -> bool:
        """Whether a quoted cell holds a line that would be a whole row with a number."""
        hidden = [line.split(self.delimiter) for cell in row for line in cell.split("\n")[1:]]
        return any(len(cells) == width > 1 and any(map(is_value, cells)) for cells in hidden)


def _decoded(raw: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if encoding:
        try:
            return raw.decode(encoding).encode().decode("utf-8-sig"), encoding
        except UnicodeError:
            raise InputError(f"This file is not written in {encoding}. Choose another encoding.") from None
    from bs4.dammit import UnicodeDammit  # slow to import

    # A byte order mark, or else the first of these that fits. The last always does, so nothing is guessed.
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252", "latin-1"])
    return decoded.unicode_markup or "", codecs.lookup(decoded.original_encoding or "utf-8").name


def _encoding_notice(raw: bytes) -> Notice:
    """It shows the first word beyond ASCII as other encodings spell it, for the user to choose from."""
    sample = raw[: 8 * SAMPLE_LENGTH]
    found = re.search(rb"[^\s,;\"]{0,12}[\x80-\xff][^\s,;\"]{0,60}", sample)
    spellings: dict[str, str] = {}
    for encoding in ENCODINGS if found else ():
        fits = "\ufffd" not in sample.decode(encoding, "replace")[:-1]  # the sample may end within a letter
        if found and fits and (word := found[0].decode(encoding, "ignore")).isprintable():
            spellings.setdefault(word, encoding)
    choices = tuple(
        (f"{quoted(word[:12])} ({ENCODINGS[encoding]})", {"encoding": encoding})
        for word, encoding in spellings.items()
        if encoding not in ("utf-16", "cp1252")
    )
    return Notice(
        "The file is not Unicode, and was read as Western European. If its words look wrong, "
        "choose its encoding.",
        choices[:6],
    )


def _checked(text: str) -> str:
    """The text with ordinary line ends, unless it is no table."""
    if re.search("[\x01-\x08]", text[:1000]):
        raise InputError("This file is neither text nor a workbook. Save the table as CSV (UTF-8) or .xlsx.")
    if OTHER_FORMAT.match(text):
        raise InputError("This file is JSON, HTML, XML or PDF, not a table. Save the table as CSV or .xlsx.")
    text = text.replace("\0", "") if "\0" in text else text
    return re.sub(r"\r?\r?\n|\r", "\n", text) if re.search(r"\r[^\n]", text[:SAMPLE_LENGTH]) else text


def _sample_lines(text: str) -> list[str]:
    """Lines from the start and from further down, since a preamble can be long."""
    lines = text[:SAMPLE_LENGTH].split("\n", SPARE_LINES)[:SPARE_LINES]
    if len(text) > SAMPLE_LENGTH or len(lines) == SPARE_LINES:
        further = text[len(text) // 2 : len(text) // 2 + SAMPLE_LENGTH].split("\n", SAMPLE_LINES)
        lines = lines[:-1] + further[1:-1] or lines
    written = [line.replace("\r", "") for line in lines if line.strip()]
    written = [line for line in written if not line.startswith("#")] or written
    return written[:SAMPLE_LINES] + written[SAMPLE_LINES:][-SAMPLE_LINES:]


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split_each(lines: list[str], separator: str) -> list[list[str]]:
    """One row for each line, whatever quotes are left open."""
    return [next(_split([line[: SAMPLE_LENGTH - 2]], separator)) for line in lines]


def _merit(sample: list[str], separator: str) -> float:
    """High if the separator frees every number, and gives the lines one width."""
    rows = [row for row in _split_each(sample, separator) if len(row) > 1]
    merit, widths = 0.0, Counter[int]()
    for row in rows:
        cells = [cell.strip() for cell in row[:30]]
        others = [cell for cell in cells if not is_value(cell)]
        if freed := len(cells) - len(others):
            merit += freed / (freed + sum(bool(UNSPLIT.search(cell)) for cell in others))
            widths[len(row)] += 1
    usual = max(widths, key=widths.__getitem__, default=len(rows[-1]) if rows else 0)
    return merit + sum(len(row) == usual for row in rows) * (0.5 if widths else 0.01)


def _unwrapped(text: str) -> str:
    """A spreadsheet that took each line for one cell saves it with quotes round the whole line."""
    lines = _sample_lines(text) if text.startswith('"') else [""]
    wrapped = all(re.fullmatch(r'"(?:[^"]|"")*"', line) for line in lines)
    if wrapped and re.search(r"[^\W\d][\w)\"]{0,9}[,;\t]\S", lines[0]):
        return re.sub(r'(?m)^"|"(?=\r?$)', "", text).replace('""', '"')
    return text


def _has_wide_gaps(text: str, sample: list[str]) -> bool:
    """Whether single spaces lie within cells, as in "New York", and only wider gaps part the columns."""
    better = _merit(list(map(_tabbed, sample)), "\t") > _merit(sample, " ")
    return better and not re.search(r"\d [-+]?\.?\d", text)


def _tabbed(line: str) -> str:
    return re.sub(r"[ \t]{2,}", "\t", line.strip())
