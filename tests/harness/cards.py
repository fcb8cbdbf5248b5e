"""Drives a card from Python, as the browser would, with no browser."""

import base64
import gzip
import json
import re
import time


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.002)


def synced(card, name):
    """A trait as the browser gets it, which must be strict JSON."""
    value = card.get_state(name)[name]
    return json.loads(json.dumps(json.loads(value) if name == "_frame" else value, allow_nan=False))


def settled(card):
    """The last frame for the present settings."""
    card._live.finish()
    return synced(card, "_frame")


def exported(path):
    packed = re.search(r'id="frames">([^<]+)', path.read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def ask(card, command, *values):
    card._handle_custom_msg({"do": command, "with": list(values)}, [])


def pick(card, label, option):
    menu = next(menu for menu in synced(card, "_controls")["menus"] if menu["label"] == label)
    ask(card, "menu", menu["name"], menu["options"].index(option))


def row(frame, method):
    return next(row for row in frame["rows"] if row["name"] == method)


def agrees(text, value):
    """Whether `text` is `value` rounded to the digits that it shows."""
    if text.endswith("%"):
        return agrees(text[:-1], 100 * value)
    if "∞" in text:
        return float(text.replace("∞", "inf")) == value
    digits = text.replace(",", "")
    place = 10.0 ** -len(digits.partition(".")[2])
    if "." not in digits:
        place = 10.0 ** min(3, len(digits) - len(digits.rstrip("0")))
    return abs(float(digits) - value) <= 0.5000001 * place


def span_agrees(text, ends):
    return all(agrees(*pair) for pair in zip(text.split(" to "), ends, strict=True))
