"""The results as Markdown."""

from __future__ import annotations

from collections.abc import Iterable
from statistics import geometric_mean

from race.reference import Accuracy
from race.results import ONE_SHOT, PLANNED, RESPOOL, Results, RowResult, Time

# A peer wins a row if respool is slower by more than both of these together.
NOISE = 1.03
CALL_OVERHEAD_MICROSECONDS = 1
# The least lead that respool aims for over a peer of equal accuracy, less the call's overhead.
LEAST_LEAD = 0.95


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *lines])


def cell(time: Time | None) -> str:
    if time is None:
        return ""
    error = f"{time.error:.0e}".replace("e-0", "e-") if time.error < 0.1 else f"{time.error:.3g}"
    mark = "†" if time.accuracy is Accuracy.LOWER else ""
    return figure(time.microseconds) + (f" ({error}{mark})" if time.error else "")


def leads(rows: list[RowResult], *libraries: str, way: str = PLANNED) -> dict[str, float]:
    """How many times faster respool is than the fastest of these, on each row that one computes."""
    return {
        row.id: peer.microseconds / row.ours(way).microseconds
        for row in rows
        if (peer := row.fastest(*libraries))
    }


def lead_line(title: str, rows: list[RowResult], *libraries: str) -> list[str]:
    planned, one_shot = leads(rows, *libraries), leads(rows, *libraries, way=ONE_SHOT)
    means = (f"{geometric_mean(found.values()):.2f}x" for found in (planned, one_shot))
    least, row = min((lead, row) for row, lead in planned.items())
    return [title, str(len(planned)), *means, f"{least:.2f}x, {row}"]


def headline(results: Results) -> str:
    rows = [row for row in results.rows if row.fastest()]
    lines = [lead_line("The fastest peer", rows)] if rows else []
    for kind, names in results.kinds.items():
        if 0 < len(set(names) & set(results.peers)) < len(results.peers):
            lines.append(lead_line(f"The fastest {kind}", rows, *names))
    for group in sorted({group for row in rows for group in row.groups.items()}):
        members = [row for row in rows if group in row.groups.items()]
        lines.append(lead_line(": ".join(group), members))
    floors = geometric_mean(row.ours().microseconds / row.floor for row in results.rows)
    return (
        f"{table(['Lead', 'Rows', 'Planned', 'One-shot', 'Least'], lines)}\n\n"
        f"respool takes {floors:.2f}x the one-thread floor. Means are geometric."
    )


def peer_table(results: Results) -> str:
    def line(peer: str) -> list[str]:
        times = [(time, row.floor) for row in results.rows if (time := row.fastest(peer))]
        floors = geometric_mean(time.microseconds / floor for time, floor in times)
        lead = geometric_mean(leads(results.rows, peer).values())
        return [peer, results.versions[peer], str(len(times)), f"{floors:.1f}x", f"{lead:.2f}x"]

    header = ["Peer", "Version", "Rows", "Multiple of the floor", "respool's lead"]
    absent = [name for name in results.versions if name not in (RESPOOL, *results.peers)]
    note = f"\n\nNo row was computed by {', '.join(absent)}." if absent else ""
    return table(header, map(line, results.peers)) + note


def losses(results: Results, accuracy: Accuracy) -> str:
    lines = []
    for row in results.rows:
        ours, peer = row.ours(), row.fastest(accuracy=accuracy)
        if peer and ours.microseconds > peer.microseconds * NOISE + CALL_OVERHEAD_MICROSECONDS:
            ratio = f"{ours.microseconds / peer.microseconds:.2f}x"
            lines.append([row.id, peer.library, cell(peer), cell(ours), ratio])
    title = f"Rows lost to a peer of {accuracy.value} accuracy: {len(lines) or 'none'}."
    header = ["Row", "Peer", "Its time", "respool", "Slower by"]
    return f"{title}\n\n{table(header, lines)}" if lines else title


def shortfalls(results: Results) -> str:
    lines = []
    for row in results.rows:
        ours, peer = row.ours(), row.fastest(accuracy=Accuracy.EQUAL)
        net = ours.microseconds - CALL_OVERHEAD_MICROSECONDS
        if peer and peer.microseconds < LEAST_LEAD * net:
            lines.append((peer.microseconds / net, [row.id, peer.library, cell(peer), cell(ours)]))
    title = (
        f"Rows under {LEAST_LEAD}x a peer of equal accuracy, allowing "
        f"{CALL_OVERHEAD_MICROSECONDS} µs for the call: {len(lines) or 'none'}."
    )
    header = ["Row", "Peer", "Its time", "respool", "Lead"]
    worst_first = ([*cells, f"{lead:.3f}x"] for lead, cells in sorted(lines))
    return f"{title}\n\n{table(header, worst_first)}" if lines else title


def summary(results: Results) -> str:
    setting = (
        f"`{results.command}` on {results.hardware}, with {results.threads} "
        f"thread{'s' * (results.threads > 1)} and respool {results.versions[RESPOOL]}."
    )
    lost = [losses(results, accuracy) for accuracy in (Accuracy.EQUAL, Accuracy.LOWER)]
    return "\n\n".join(
        [setting, headline(results), peer_table(results), *lost, shortfalls(results)]
    )


def row_table(results: Results) -> str:
    def line(row: RowResult) -> list[str]:
        ours, best = row.ours(), row.fastest()
        lead = f"{figure(best.microseconds / ours.microseconds)}x" if best else ""
        own = [figure(row.floor), cell(ours), figure(row.ours(ONE_SHOT).microseconds), lead]
        return [row.id, *own, *(cell(row.fastest(peer)) for peer in results.peers)]

    legend = (
        "Times are in microseconds, and the lead is over the fastest peer. The greatest error on "
        "noise follows in brackets unless it is zero: in levels for integers, otherwise for inputs "
        "between -1 and 1. † marks an error beyond respool's promise. An empty cell means that "
        "none of the ways tried with that peer computes the row."
    )
    header = ["Row", "Floor", "respool", "One-shot", "Lead", *results.peers]
    return f"{legend}\n\n{table(header, map(line, results.rows))}"
