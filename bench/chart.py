"""Draws the README's chart with gnuplot: each job's time and memory, as a share of HotSpot's best."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bench.groups import UNTUNED, Cost
from bench.launch import OUTPUT
from tools import system
from tools.system import CheckError

VM_NAMES = {"warm", *UNTUNED}
SERIES = {"wall ms": ("Wall time", "#8c2f39"), "peak RSS MiB": ("Peak memory", "#e0a458")}
STYLE = """
set terminal svg size 860,320 font "sans-serif,13" background "white"
set title "Warm Carafe, as a share of HotSpot at its best (lower is better)"
set style data histograms
set style histogram clustered gap 1
set style fill solid noborder
set border 3 linecolor "#888888"
set xtics nomirror scale 0 rotate by 35 right noenhanced
set ytics nomirror 0.25
set grid ytics
set yrange [0:1.1<*]
set key below
"""


def draw(file: Path, costs: Sequence[Cost], rows: Mapping[str, Sequence[Mapping[str, float]]]) -> None:
    """A row has the figures of each VM, for each of the costs."""
    places = {cost.title: place for place, cost in enumerate(costs)}
    if not rows or not places.keys() >= SERIES.keys() or any(not row[0].keys() >= VM_NAMES for row in rows.values()):
        raise CheckError(f"A chart needs jobs or programs that ran on {', '.join(sorted(VM_NAMES))}")

    def share(figures: Mapping[str, float]) -> str:
        return f"{figures['warm'] / min(figures[vm] for vm in UNTUNED):.3f}"

    lines = [" ".join([name, *(share(row[places[title]]) for title in SERIES)]) for name, row in rows.items()]
    bars = [
        f'$shares using {column}:xtic(1) title "{title}" linecolor "{colour}"'
        for column, (title, colour) in enumerate(SERIES.values(), 2)
    ]
    plot = f'plot {", ".join(bars)}, 1 title "HotSpot" linecolor "#333333" dashtype 2'
    script = system.empty_folder(OUTPUT / "chart") / "script"
    script.write_text("\n".join([STYLE, "$shares << END", *lines, "END", plot, ""]))
    file.write_text(system.run_checked(["gnuplot", script]))
