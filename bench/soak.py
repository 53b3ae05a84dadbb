#!/usr/bin/env python3
"""Presses random keys in the real window, and prints each minute's median memory, threads and open files.

It works on a copy of the folder, since the keys mark and trash photos.
"""

import argparse
import random
import shutil
import time
from pathlib import Path
from statistics import median_low

from desktop import Desktop

KEYS = [
    *["Right"] * 12,
    *["Left"] * 6,
    *["Return"] * 3,
    *["Home", "End", "Down", "Up", "Next", "Prior", "Escape", "Shift_L+Right", "equal", "minus", "period"],
    *["z", "c", "n", "p", "i", "t", "j", "Shift_L+j", "f", "F3", "F5", "Control_L+r", "Alt_L+0"],
    *["0", "3", "6", "x", "bracketright", "Delete Control_L+z", "Control_L+z"],
]


def census(process: Path) -> tuple[int, int, int]:
    """Megabytes, threads and open files."""
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) // 1024, int(status["Threads"]), len(list((process / "fd").iterdir()))


def summary(samples: list[tuple[int, int, int]]) -> str:
    columns = zip(zip(*samples), ["MB", "threads", "files"])
    return "".join(f"{median_low(values):7} {unit} ({min(values)} to {max(values)})" for values, unit in columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", type=Path, help="our binary")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=int, default=30)
    args = parser.parse_args()
    choose = random.Random(1).choice
    with Desktop() as desktop:
        home = desktop.new_home()
        photos = shutil.copytree(args.folder, home / "photos")
        with desktop.run([str(args.ours.resolve()), str(photos)], home) as program:
            for minute in range(1, args.minutes + 1):
                samples = []
                while time.perf_counter() < program.started + minute * 60:
                    for chord in choose(KEYS).split():
                        time.sleep(0.25)
                        desktop.press(chord)
                    if program.process.poll() is not None:
                        raise SystemExit((home / "output.log").read_text() or "it ended")
                    samples.append(census(Path(f"/proc/{program.process.pid}")))
                print(f"{minute:3} min{summary(samples)}", flush=True)


if __name__ == "__main__":
    main()
