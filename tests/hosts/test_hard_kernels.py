"""The card in JupyterLab, on a kernel that is limited, interrupted or restarted."""

import pytest
from playwright.sync_api import expect

from lesson import CELL, DATA, assert_shows, drive

# As in Pyodide. The kernel's own threads are spared, since this one cannot do without them.
NO_THREADS = """
import threading, traceback

start = threading.Thread.start

def refuse(thread):
    stack = traceback.walk_stack(None)
    if any(frame.f_globals["__name__"].startswith("bootwidget") for frame, _ in stack):
        hindered.append(thread.name)
        raise RuntimeError("can't start new thread")
    start(thread)

hindered, threading.Thread.start = [], refuse
"""
# As is reported of Colab: only what is sent while the kernel handles a request arrives.
NO_PUSHES = """
import traceback

session = get_ipython().kernel.session
send = session.send

def withhold(*arguments, **keywords):
    modules = {frame.f_globals["__name__"] for frame, _ in traceback.walk_stack(None)}
    if "bootwidget.card.session" in modules and "ipykernel.kernelbase" not in modules:
        return hindered.append(arguments[1])
    return send(*arguments, **keywords)

hindered, session.send = [], withhold
"""
SLOW = f"""
import time
import bootwidget as bw

def slow_mean(x):
    time.sleep(0.005)
    return x.mean()

card = bw.explore({DATA}, slow_mean, B=100_000, method="percentile", seed=1)
card
"""


def wait_for_growth(card):
    bar = card.get_by_role("progressbar")
    for _ in range(3):
        expect(bar).not_to_have_attribute("aria-valuenow", bar.get_attribute("aria-valuenow"))


def test_ipykernel_7(open_notebook):
    notebook = open_notebook([CELL])
    assert notebook.evaluate("__import__('ipykernel').version_info[0]") >= 7
    drive(notebook.cards)
    assert notebook.errors == []


@pytest.mark.parametrize("limit", [NO_THREADS, NO_PUSHES], ids=["no threads", "no pushes"])
def test_it_still_streams(limit, open_notebook):
    notebook = open_notebook([limit, CELL, "card.B = 500"], run=False)
    notebook.run(0, 1)
    settings = drive(notebook.cards)
    notebook.run(2)
    assert_shows(notebook.cards, **settings | {"B": 500})
    assert notebook.evaluate("len(hindered)") > 0
    assert notebook.errors == []


def test_with_no_threads_a_large_run_finishes(open_notebook):
    large = "np.random.default_rng(1).normal(size=300_000), B=4_000, workers=2"
    notebook = open_notebook(
        [NO_THREADS, f"import numpy as np, bootwidget as bw; bw.explore({large})"]
    )
    expect(notebook.cards.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "4000")


def test_an_interrupt_stops_the_waiting_cell_and_the_card_goes_on(open_notebook):
    notebook = open_notebook([SLOW, "print('waiting', flush=True); card.result"], run=False)
    notebook.run(0)
    wait_for_growth(notebook.cards)
    notebook.run(1, wait=False)
    output = notebook.cell(1).locator(".jp-OutputArea")
    expect(output).to_contain_text("waiting")
    notebook.page.wait_for_timeout(500)
    notebook.interrupt()
    expect(output).to_contain_text("KeyboardInterrupt")
    wait_for_growth(notebook.cards)
    notebook.execute("card.B = 100")
    expect(notebook.cards).to_have_attribute("data-state", "done")
    replicates, expected = notebook.evaluate(
        f"card.result.replicates, bw.bootstrap({DATA}, slow_mean, B=100, seed=1).replicates"
    )
    assert replicates == expected


def test_after_a_restart_in_mid_run_a_new_card_works(open_notebook):
    notebook = open_notebook([SLOW, CELL], run=False)
    notebook.run(0)
    wait_for_growth(notebook.cards)
    notebook.restart()
    notebook.run(1)
    drive(notebook.cell(1).locator(".bootwidget"))
    assert notebook.errors == []
