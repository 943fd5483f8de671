"""Prints one cost of a group: a row for each benchmark, a column for each VM, then a column for each ratio."""

import statistics
from collections.abc import Iterable, Mapping, Sequence

from bench.groups import Cost, Ratio


def figure(value: float | None, digits: int) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


class Table:
    def __init__(self, group: str, cost: Cost, vm_names: Sequence[str]) -> None:
        """A ratio is taken to those of its VMs that ran, and its heading names them."""
        present = [(judged, tuple(name for name in others if name in vm_names)) for judged, others in cost.ratios]
        self.ratios: dict[Ratio, list[float]] = {ratio: [] for ratio in present if ratio[0] in vm_names and ratio[1]}
        self.vm_names = vm_names
        headings = [*vm_names, *(f"{judged}/{'|'.join(others)}" for judged, others in self.ratios)]
        self.widths = [max(len(heading), 8) + 2 for heading in headings]
        print()
        self.print_line(f"{group}, {cost.title}", headings)

    def print_line(self, name: str, cells: Iterable[str]) -> None:
        print(f"{name:<25}" + "".join(map(str.rjust, cells, self.widths)), flush=True)

    def add_row(self, name: str, costs: Mapping[str, float]) -> None:
        cells = [figure(costs.get(vm), 1) for vm in self.vm_names]
        for (judged, others), column in self.ratios.items():
            is_complete = all(vm in costs for vm in (judged, *others))
            if is_complete:
                column.append(costs[judged] / min(costs[vm] for vm in others))
            cells.append(figure(column[-1] if is_complete else None, 2))
        self.print_line(name, cells)

    def close(self) -> None:
        for name, summarise in (("geometric mean", statistics.geometric_mean), ("worst", max)):
            cells = [figure(summarise(column) if column else None, 2) for column in self.ratios.values()]
            self.print_line(name, [""] * len(self.vm_names) + cells)
