"""A class on one server: a load test on loopback, in Streamlit's own protocol."""

import io
import random
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from threading import Barrier, BrokenBarrierError
from urllib.parse import parse_qs, urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

import click
import numpy as np
import psutil

from benchmarks.common import as_csv, made_up, met, ms, print_table, timed
from gdviz import limits, storage
from gdviz.ui.launch import files
from tests.browser.harness import Server
from tests.hosting.client import Client

ALONE = 50
SOLVERS = ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]


def new_rate(client, dice):
    rate = storage.unpack(parse_qs(client.query)["scene"][0])["run"]["lr"]
    return partial(client.act, "change", run={"lr": rate * dice.uniform(0.5, 1.8)})


def new_start(client, dice):
    return partial(client.act, "place", x=dice.uniform(-0.7, 0.7), y=dice.uniform(-0.7, 0.7))


def new_solver(client, dice):
    return partial(client.act, "change", run={"solver": dice.choice(SOLVERS), "seed": dice.randrange(10**6)})


def new_steps(client, dice):
    return partial(client.act, "change", run={"steps": dice.randrange(50, 500)})


def new_example(client, dice):
    return partial(client.choose, "Data", dice.choice(client.widgets["Data"].options))


def new_file(client, dice):
    table = made_up(dice.randrange(20, 2000), seed=dice.randrange(10**6)).drop(columns="label")
    return partial(client.upload, "mine.csv", as_csv(table))


CHANGES = {new_rate: 6, new_start: 4, new_solver: 3, new_steps: 3, new_example: 3, new_file: 1}


def change(client, dice, kind=None):
    """The seconds until the picture, and until everything. Values are random, so that no cache has them."""
    work = (kind or dice.choices(list(CHANGES), list(CHANGES.values()))[0])(client, dice)
    began = time.perf_counter()
    whole = timed(work)
    return client.pictured - began, whole


def download(url):
    """The player's files, left compressed: on these cores, unpacking them would take from the server."""
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        for name in files.FILES:
            connection.request("GET", f"/_gdviz/files/{name}", headers={"accept-encoding": "gzip"})
            assert (response := connection.getresponse()).status == 200 and response.read()


def attend(url, seed, changes, pause, wait_for_the_class=lambda: None):
    """One visitor's seconds to join, times and errors. The seed decides what they do, and when."""
    dice = random.Random(seed)
    time.sleep(pause * dice.random())
    began = time.perf_counter()
    with Client(url) as client:
        download(url)
        joining = time.perf_counter() - began
        wait_for_the_class()
        times, errors, due = [], client.errors, time.monotonic() + pause * dice.random()
        for _ in range(changes):
            time.sleep(max(0, due - time.monotonic()))
            due += pause * dice.uniform(0.5, 1.5)
            times.append(change(client, dice))
            errors += client.refusals
        wait_for_the_class()
    return joining, times, errors


@contextmanager
def warm_server():
    """One that has made its late imports."""
    with Server() as server:
        with Client(server.url) as client:
            for title in ("Two classes", "ƒ Two wells"):
                client.choose("Data", title)
        yield server, psutil.Process(server.process.pid)
        assert "Traceback" not in server.log(), server.log()


def watch(process, futures):
    """The megabytes of the server and its workers, five times a second until all are done."""
    sizes = []
    while not sizes or wait(futures, 0.2).not_done:
        sizes.append(sum(each.memory_info().rss for each in (process, *process.children())) / 2**20)
    return np.array(sizes)


def whole_class(visitors, changes, pause):
    """Visitors make the same changes twice: the first of them one after another, and then all together."""

    def in_class(url, seed, everyone):
        try:
            return attend(url, seed, changes, pause, everyone.wait)
        except BrokenBarrierError:  # another visitor has failed, and that is the error to show
            return None
        except Exception:
            everyone.abort()
            raise

    with warm_server() as (server, _):
        alone = np.vstack([attend(server.url, seed, changes, 0)[1] for seed in range(min(visitors, ALONE))])
    with warm_server() as (server, process), ThreadPoolExecutor(visitors) as pool:
        everyone = Barrier(visitors)
        futures = [pool.submit(in_class, server.url, seed, everyone) for seed in range(visitors)]
        sizes = watch(process, futures)
    joining, times, errors = zip(*(future.result() for future in futures), strict=True)
    together, errors = np.vstack(times), [error for own in errors for error in own]

    yield "Joining, 95th percentile", "", ms(np.percentile(joining, 95)), "", ""
    for column, name in enumerate(("picture", "rate grid and cures too")):
        for share, target in ((50, None), (95, 5)):
            lone, loaded = (np.percentile(found[:, column], share) for found in (alone, together))
            goal = (f"within {target}x", met(loaded <= target * lone)) if target else ("", "")
            yield f"{share}th percentile, {name}", ms(lone), f"{ms(loaded)} ({loaded / lone:.1f}x)", *goal
    yield (
        f"Errors in {len(together)} changes",
        "",
        " ".join([str(len(errors)), *set(errors)]),
        0,
        met(not errors),
    )
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(sizes, 4))
    yield "Peak memory in each quarter", "", f"{peaks} MB", "under 2 GB", met(sizes.max() < 2048)


def largest_csv(features):
    raw = as_csv(made_up(min(limits.ROWS, 15_000_000 // (features + 1)), features))
    return raw[: raw.rindex(b"\n", 0, limits.FILE_BYTES - 1000)]


def largest_workbook():
    """openpyxl would take a minute, so it writes only the header."""
    table, small, large = made_up(280_000, 8), io.BytesIO(), io.BytesIO()
    table[:0].to_excel(small, index=False)
    row = "".join(f'<c r="{column}{{0}}"><v>{{{i}}}</v></c>' for i, column in enumerate("ABCDEFGHIJ", 1))
    rows = "".join(f"<row>{row.format(line, *cells)}</row>" for line, cells in enumerate(table.to_numpy(), 2))
    with ZipFile(small) as source, ZipFile(large, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in source.namelist():
            book.writestr(name, source.read(name).replace(b"</sheetData>", f"{rows}</sheetData>".encode()))
    return large.getvalue()


def heavy_requests():
    """One visitor makes them in turn, so each builds on the one before."""

    def setting(**sections):
        return lambda client: client.act("change", **sections)

    def file(name, content):
        return lambda client: client.upload(name, content)

    yield "100,000 steps of Adam", setting(run={"solver": "adam", "steps": limits.STEPS})
    yield "Momentum map", setting(run={"solver": "momentum", "steps": 500}, view={"panel": "momentum"})
    yield "Back to 200 steps", setting(run={"solver": "gd", "steps": 200}, view={"panel": None})
    yield "Workbook, 90 MB unpacked", file("large.xlsx", largest_workbook())
    yield "100 MB, 2,000,000 rows", file("long.csv", largest_csv(6))
    yield "Logistic regression on them", setting(model={"kind": "logistic"})
    yield "100 MB, 100 columns", file("wide.csv", largest_csv(99))
    yield "100 weights", setting(model={"x": [f"x{i}" for i in range(1, 100)], "y": "y"})
    yield "100 weights, 100,000 steps", setting(run={"steps": limits.STEPS})


def beside_heavy():
    """A light visitor moves the start again and again, while another asks for the most that is allowed."""
    dice = random.Random(0)
    with (
        warm_server() as (server, process),
        Client(server.url) as light,
        Client(server.url) as heavy,
        ThreadPoolExecutor() as pool,
    ):

        def row(name, work):
            request = pool.submit(timed, work)
            sizes, times = pool.submit(watch, process, [request]), []
            while not times or wait([request], 0.1).not_done:
                times.append(change(light, dice, new_start)[1])
            assert not (faults := heavy.refusals + heavy.errors + light.errors), faults
            peak = f"{sizes.result().max():,.0f} MB"
            return name, f"{request.result():.1f} s", ms(np.median(times)), ms(max(times)), peak

        yield row("Nothing", lambda: time.sleep(3))
        for name, work in heavy_requests():
            yield row(name, partial(work, heavy))


@click.command(help=__doc__)
@click.option("--visitors", default=300, show_default=True, help="0 skips the class.")
@click.option("--changes", default=8, show_default=True, help="For each visitor.")
@click.option("--pause", default=20.0, show_default=True, help="Seconds between changes, on average.")
@click.option("--heavy/--no-heavy", default=True, help="Also try the heaviest requests.")
def main(visitors, changes, pause, heavy):
    if visitors:
        heads = ["Measure", "Alone", f"Among {visitors}", "Target", "Met"]
        print_table(heads, whole_class(visitors, changes, pause))
    if heavy:
        heads = ["One visitor asks for", "Its time", "Another's median", "Another's worst", "Peak memory"]
        print_table(heads, beside_heavy())


if __name__ == "__main__":
    main()
