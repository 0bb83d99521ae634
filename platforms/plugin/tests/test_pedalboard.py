"""The VST3 in pedalboard, beside `santoor render`. `../check` runs this, with the variables that it reads."""

import ctypes
import json
import math
import os
import re
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pedalboard
import pytest
from pedalboard.io import AudioFile
from PIL import ImageGrab
from websockets.sync.client import connect

RATE = 48_000
LATENCY = 64
SANTOOR = os.environ["SANTOOR"]
CLAP = Path(os.environ["SANTOOR_CLAP"])
POLYSYNTH = Path(__file__).resolve().parents[3] / "patches" / "polysynth"
NOTES = [(100, [144, 60, 100]), (1021, [144, 64, 80]), (9023, [128, 60, 0]), (15_001, [128, 64, 0])]
EFFECT = """in = [adc~] -> left = [lop~] -> out = [dac~]
in.1 -> [echo~ 0.1 0.5] -> out.1
[hsl] @max 4096 @init 512 @receive cutoff -> left.1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SANTOOR_PANEL", "1")
    shutil.copytree(POLYSYNTH, "synth")


def santoor(*arguments):
    subprocess.run([SANTOOR, *arguments], check=True, capture_output=True)


def render(patch, lines, *arguments):
    """Each line has its frame. As for a live event, its time is just inside that frame."""
    times = [math.ceil(frame * 1000 / RATE * 1024 + 0.1) / 1024 for frame, _ in lines]
    waits = np.diff([0, *times])
    Path("events.score").write_text("".join(f"{wait} {line};\n" for wait, (_, line) in zip(waits, lines)))
    santoor("render", patch, "--score", "events.score", "--seconds", "0.5", "-o", "render.wav", *arguments)
    with AudioFile("render.wav") as file:
        return file.read(file.frames)


def as_lines(notes):
    return [(frame, "/santoor/midi 1 " + " ".join(map(str, data))) for frame, data in notes]


def play(plugin, notes, frames, reset=True):
    messages = [(bytes(data), (frame + 0.25) / RATE) for frame, data in notes]
    return plugin(messages, (frames + 0.5) / RATE, RATE, buffer_size=333, reset=reset)


def assert_same(sound, wanted):
    assert abs(wanted).max() > 0.01
    np.testing.assert_array_equal(sound, wanted)


def wait_for(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def load(name="santoor"):
    return pedalboard.load_plugin(str(CLAP.with_suffix(".vst3")), plugin_name=name)


def choose(url, patch):
    """As the page does."""
    with connect(url.replace("http", "ws").replace("/?", "/santoor/panel?"), proxy=None, max_size=None) as socket:
        socket.send(json.dumps({"pick": str(Path(patch).resolve())}))
        while "folder" not in (update := json.loads(socket.recv(60))):
            socket.send(json.dumps({"drawn": True}))
        assert update["folder"]["problem"] is None


def load_with(capfd, patch, name="santoor"):
    plugin = load(name)
    choose(re.findall(r"panel at (\S+)", capfd.readouterr().err)[-1], patch)
    # With no window open, the host hears of the new names when it next starts the sound.
    plugin.raw_state = plugin.raw_state
    return plugin


def pack(patch, name):
    santoor("pack", "--plugin", patch, "-o", name, "--template", str(CLAP))
    return pedalboard.load_plugin(str(Path(f"{name}.vst3").resolve()))


@pytest.fixture(params=["chosen", "packed"])
def synth(request, capfd):
    patch = "synth/main.wire"
    return pack(patch, "polysynth") if request.param == "packed" else load_with(capfd, patch)


def test_notes_give_the_samples_of_render(synth):
    assert synth.is_instrument
    sound = play(synth, NOTES, 24_000 + LATENCY)
    assert synth.reported_latency_samples == LATENCY
    assert_same(sound[:, LATENCY:], render("synth/main.wire", as_lines(NOTES)))


def test_automation_gives_the_samples_of_render(synth):
    parts = [play(synth, NOTES[:2], 5000)]
    synth.parameters["detune"].raw_value = 0.5
    parts.append(play(synth, [], 7001, reset=False))
    synth.parameters["sweep"].raw_value = 0.75
    parts.append(play(synth, [], 11_999 + LATENCY, reset=False))
    moves = [(5000, "/santoor/parameter detune 25"), (12_001, "/santoor/parameter sweep 3")]
    assert_same(np.hstack(parts)[:, LATENCY:], render("synth/main.wire", as_lines(NOTES[:2]) + moves))


def test_a_saved_state_gives_the_samples_of_render_with_the_files_gone(synth):
    synth.parameters["detune"].raw_value = 0.5
    play(synth, NOTES, 5000)
    Path("values.preset").write_text("preset 2;\nset detune 25;\n")
    wanted = render("synth/main.wire", as_lines(NOTES), "--preset", "values.preset")
    shutil.rmtree("synth")
    other = load() if synth.name == "santoor" else pedalboard.load_plugin(str(Path("polysynth.vst3").resolve()))
    other.raw_state = synth.raw_state
    assert other.parameters["detune"].raw_value == 0.5
    assert_same(play(other, NOTES, 24_000 + LATENCY)[:, LATENCY:], wanted)


def test_the_effect_gives_the_samples_of_render_once_the_host_allows_for_its_latency(capfd):
    Path("effect.wire").write_text(EFFECT)
    noise = np.random.default_rng(1).uniform(-0.5, 0.5, (2, 24_000)).astype(np.float32)
    with AudioFile("in.wav", "w", RATE, 2, bit_depth=32) as file:
        file.write(noise)
    Path("values.preset").write_text("preset 2;\nset cutoff 2048;\n")
    wanted = render("effect.wire", [], "--input", "in.wav", "--preset", "values.preset")
    for effect in [load_with(capfd, "effect.wire", "santoor FX"), pack("effect.wire", "filter")]:
        assert effect.is_effect
        effect.parameters["cutoff"].raw_value = 0.5
        assert_same(effect(noise, RATE, buffer_size=500), wanted)


def test_what_the_vst3_cannot_send_is_named(capfd):
    Path("knob.wire").write_text("[notein] -> [ctlout 7]")
    play(load_with(capfd, "knob.wire"), NOTES, 2000)
    wait_for(lambda: "the VST3 sends only notes" in capfd.readouterr().err)


def button_and_colours():
    """The middle of the window's button on the screen, and all colours there."""
    pixels = np.asarray(ImageGrab.grab().convert("RGB")) @ [1 << 16, 1 << 8, 1]
    button = np.argwhere(pixels == 0xF2B045)
    return len(button) > 10_000 and (button.mean(axis=0).astype(int), set(np.unique(pixels)))


# Before it makes its window, pedalboard asks X about window 0, and Xlib's own handler would end the process for that.
IGNORE_X_ERRORS = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 0)


def test_the_window_opens_the_panel_and_shows_an_error(monkeypatch):
    ctypes.CDLL("libX11.so.6").XSetErrorHandler(IGNORE_X_ERRORS)
    monkeypatch.delenv("SANTOOR_PANEL")
    opener, opened = Path("xdg-open").resolve(), Path("opened").resolve()
    opener.write_text(f'#!/bin/sh\nprintf %s "$1" >"{opened}"\n')
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", f"{opener.parent}:{os.environ['PATH']}")
    Path("broken.wire").write_text("[hsl] @receive level -> [nonsense]")
    plugin, done = load(), threading.Event()

    def use():
        (y, x), colours = wait_for(button_and_colours)
        assert 0xFF7B72 not in colours
        subprocess.run(["xdotool", "mousemove", str(x), str(y), "sleep", "0.2", "click", "1"], check=True)
        choose(wait_for(lambda: opened.exists() and opened.read_text()), "broken.wire")
        wait_for(lambda: 0xFF7B72 in button_and_colours()[1])
        wait_for(lambda: plugin._parameters[0].name == "level")

    with ThreadPoolExecutor() as threads:
        user = threads.submit(use)
        user.add_done_callback(lambda _: done.set())
        plugin.show_editor(done)
    user.result()
