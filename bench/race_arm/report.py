"""The simulated costs as Markdown."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import geometric_mean

from race_arm.llvm import CORES

LEAST_LEAD = 0.9
FIRST_CORE = next(iter(CORES))


@dataclass(frozen=True)
class Cost:
    library: str
    way: str
    instructions: int
    cycles: dict[str, int]  # On each of CORES.


@dataclass(frozen=True)
class RowCosts:
    id: str
    fewest_instructions: float
    costs: list[Cost]  # respool's comes first.

    @property
    def excess(self) -> float:
        return self.costs[0].instructions / self.fewest_instructions

    def best_peer(self, core: str) -> Cost:
        return min(self.costs[1:], key=lambda cost: cost.cycles[core])

    def lead(self, core: str) -> float:
        return self.best_peer(core).cycles[core] / self.costs[0].cycles[core]


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def row_line(row: RowCosts) -> str:
    ours = row.costs[0]
    cells = [row.id, f"{ours.instructions:,}", f"{row.excess:.2f}x", f"{ours.cycles[FIRST_CORE]:,}"]
    if len(row.costs) > 1:
        cells += [row.best_peer(FIRST_CORE).library, *(f"{row.lead(core):.2f}x" for core in CORES)]
    return line(cells)


def heading() -> str:
    titles = ["Row", "Instructions", "Of the minimum", f"Cycles on {FIRST_CORE}", "Best peer"]
    titles += [f"Lead on {core}" for core in CORES]
    return line(titles) + "\n" + line(["---"] * len(titles))


def summary(rows: list[RowCosts]) -> str:
    excess = geometric_mean(row.excess for row in rows)
    lines = [f"Simulated: respool runs {excess:.2f}x the minimum instructions on {len(rows)} rows."]
    contested = [row for row in rows if len(row.costs) > 1]
    for core in CORES if contested else []:
        lead = geometric_mean(row.lead(core) for row in contested)
        behind = ", ".join(row.id for row in contested if row.lead(core) < LEAST_LEAD) or "none"
        lines.append(
            f"On {core} it leads the best peer by {lead:.2f}x on {len(contested)} rows. "
            f"Under {LEAST_LEAD}x: {behind}."
        )
    return "\n".join(lines)
