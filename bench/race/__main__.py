"""Time respool beside other libraries on layers of real models, in one interleaved run."""

from __future__ import annotations

import argparse
import json
import os
import platform
import re
import shlex
import sys
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from race.entrant import Entrant
    from race.results import Results, RowResult
    from race.rows import Row

CPU_INFO = Path("/proc/cpuinfo")

# ONNX Runtime, XNNPACK and ncnn have no such setting. The other peers stop at AVX2 by themselves.
AVX2_SETTINGS = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",  # OpenVINO reads it too.
    "OPENCV_CPU_DISABLE": "AVX512F,AVX512-COMMON,AVX512-SKX,AVX512-CNL,AVX512-CLX,AVX512-ICL",
    "OPENCV_IPP": "avx2",
    "RACE_ONLY_AVX2": "1",  # peers/ passes it on to IPP, zimg and swscale.
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run race", description=__doc__)
    parser.add_argument("-f", "--filter", default="", metavar="REGEX", help="only matching rows")
    rows = parser.add_mutually_exclusive_group()
    rows.add_argument("--random", type=int, metavar="COUNT", help="random layers instead")
    rows.add_argument("--cliffs", action="store_true", help="unusual types, views and lengths")
    rows.add_argument("--pictures", action="store_true", help="pictures, against the specialists")
    rows.add_argument("--frames", action="store_true", help="video frames turned into tensors")
    rows.add_argument("--photographs", action="store_true", help="as data loaders shrink them")
    rows.add_argument("--sampling", action="store_true", help="RoiAlign and GridSample")
    parser.add_argument(
        "--seed", type=int, metavar="N", help="for other random layers or sizes of picture"
    )
    parser.add_argument("--threads", type=int, default=1, help="for every library (default: 1)")
    parser.add_argument("--avx2", action="store_true", help="use nothing newer, where possible")
    parser.add_argument(
        "--out", type=Path, default=Path("out/race"), metavar="FOLDER", help="(default: out/race)"
    )
    arguments = parser.parse_args()
    if arguments.threads < 1:
        parser.error(f"--threads is {arguments.threads}; it must be 1 or more")
    if arguments.random is not None and arguments.random < 1:
        parser.error(f"--random is {arguments.random}; it must be 1 or more")
    if arguments.seed is not None and arguments.random is None and not arguments.pictures:
        parser.error("--seed needs --random or --pictures")
    try:
        re.compile(arguments.filter)
    except re.error as fault:
        parser.error(f"--filter is not a regular expression: {fault}")
    return arguments


def configure_libraries(arguments: argparse.Namespace) -> None:
    """The libraries read these as they load, so nothing that imports one may come earlier."""
    os.environ.update(
        OMP_NUM_THREADS=str(arguments.threads),
        RAYON_NUM_THREADS=str(arguments.threads),
        OPENBLAS_NUM_THREADS="1",
        KMP_BLOCKTIME="1",  # Milliseconds of spinning: enough to bridge one call and the next.
        ORT_DISABLE_TELEMETRY="1",
    )
    if arguments.avx2 and "avx512f" in CPU_INFO.read_text():
        os.environ.update(AVX2_SETTINGS)
    warnings.simplefilter("ignore", UserWarning)


def hardware() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", CPU_INFO.read_text(), re.MULTILINE))
    if "model name" not in fields:
        return platform.machine()
    return (
        f"{fields['model name']} (family {fields.get('cpu family')}, model {fields.get('model')})"
    )


def progress(result: RowResult) -> str:
    ours, best = result.ours().microseconds, result.fastest()
    words = f"{result.id:<50}{ours:9.1f} us {ours / result.floor:6.2f}x floor"
    if best is None:
        return words
    lead = best.microseconds / ours
    return f"{words} {lead:6.2f}x {best.library} ({best.accuracy.value} accuracy)"


def suite(arguments: argparse.Namespace) -> tuple[list[Row], list[Entrant]]:
    from race import field
    from race.pictures import frame_rows, picture_rows
    from race.rows import load_rows, random_rows

    if arguments.random:
        return random_rows(arguments.random, arguments.seed or 0), field.PEERS
    if arguments.pictures:
        return picture_rows(arguments.seed), field.SPECIALISTS
    if arguments.frames:
        return frame_rows(), field.FRAME_PEERS
    if arguments.photographs:
        return load_rows("photographs.json"), field.PHOTOGRAPH_PEERS
    if arguments.cliffs:
        return load_rows("cliffs.json"), field.GENERAL_PEERS
    if arguments.sampling:
        return load_rows("sampling.json"), field.SAMPLING_PEERS
    return load_rows("../workloads.json"), field.PEERS


def race(arguments: argparse.Namespace) -> Results:
    from race import ours
    from race.field import FRAMEWORKS, PEERS, SPECIALISTS
    from race.heat import run_heat
    from race.results import Results

    rows, peers = suite(arguments)
    rows = [row for row in rows if re.search(arguments.filter, row.id)]
    if not rows:
        sys.exit(f"no row matches {arguments.filter}")
    respool = ours.entrant("avx2" if arguments.avx2 else None)
    finished = []
    versions: dict[str, str] = {}
    for number, row in enumerate(rows, 1):
        entrants = [respool, *([p for p in PEERS if p.name == row.against] or peers)]
        versions |= {entrant.name: entrant.version for entrant in entrants}
        finished.append(run_heat(row, entrants, arguments.threads))
        print(f"[{number:3}/{len(rows)}] {progress(finished[-1])}", file=sys.stderr)
    command = shlex.join(["./run", "race", *sys.argv[1:]])
    kinds = {
        "framework": [peer.name for peer in FRAMEWORKS],
        "specialist": [peer.name for peer in SPECIALISTS],
    }
    return Results(command, hardware(), arguments.threads, versions, kinds, finished)


def publish(results: Results, folder: Path) -> None:
    from race.chart import chart
    from race.report import row_table, summary

    files = {
        "race.md": f"{summary(results)}\n\n{row_table(results)}\n",
        "race.svg": chart(results),
        "race.json": json.dumps(asdict(results), indent=1),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    print(f"\n{row_table(results)}\n\n{summary(results)}\n\nWrote {', '.join(files)} in {folder}")


def main() -> None:
    arguments = parse_arguments()
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
    except OSError as fault:
        sys.exit(f"cannot make the folder {arguments.out}: {fault.strerror}")
    configure_libraries(arguments)
    publish(race(arguments), arguments.out)


main()
