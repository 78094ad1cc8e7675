"""Count the instructions that respool and its peers execute on Arm, and estimate their cycles."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from race_arm import llvm, report
from race_arm.calls import Call, read_calls
from race_arm.minimum import fewest_instructions
from race_arm.report import Cost, RowCosts

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".deps/race-arm"
BUILD = ROOT / "build/arm"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run race-arm", description=__doc__)
    parser.add_argument(
        "-f", "--filter", type=re.compile, default="", metavar="REGEX", help="only matching rows"
    )
    parser.add_argument(
        "--random", type=int, default=0, metavar="COUNT", help="random layers instead"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the random layers")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument(
        "--hottest", type=int, default=0, metavar="COUNT", help="list respool's hottest blocks"
    )
    parser.add_argument("--out", type=Path, default=Path("out/race-arm"), metavar="FOLDER")
    return parser.parse_args()


def emulate(arguments: argparse.Namespace) -> Iterator[Call]:
    options = {name: getattr(arguments, name) for name in ("random", "seed", "alone")}
    options["filter"] = arguments.filter.pattern
    environment = {
        "PYTHONPATH": f"{ROOT}/bench:{TOOLS}/site",
        "PYTHONPYCACHEPREFIX": f"{TOOLS}/bytecode",
        "LD_LIBRARY_PATH": f"{TOOLS}/python/lib",
        "OPENBLAS_NUM_THREADS": "1",
    }
    command = ["env", "-i", *(f"{name}={value}" for name, value in environment.items())]
    command += ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", f"{TOOLS}/root"]
    command += [
        "-plugin",
        f"{TOOLS}/counter.so",
        f"{TOOLS}/python/bin/python3",
        "-m",
        "race_arm.guest",
    ]
    command += [f"{BUILD}/bench/race_arm/librespool_row_plans.so", json.dumps(options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as guest:
        yield from read_calls(guest.stdout or [])
    if guest.returncode != 0:
        sys.exit("the emulated run failed")


def cost_of(call: Call) -> Cost:
    listing, count = llvm.disassemble(call.sample), call.instructions
    cycles = {
        core: round(count * llvm.cycles_per_instruction(listing, core)) for core in llvm.CORES
    }
    return Cost(call.subject.library, call.subject.way, count, cycles)


def print_hottest(call: Call, count: int) -> None:
    print(call.subject.way)
    for block in sorted(call.blocks, key=lambda block: -block.instructions)[:count]:
        offset = abs(block.address - call.subject.load_address)
        share = block.instructions / call.instructions
        name = llvm.function_at(BUILD / "librespool.so", offset)
        print(f"{share:.0%}: {block.runs} runs of {len(block.words)} at {offset:#x} in {name}")
        print(llvm.disassemble(block.words), end="")


def main() -> None:
    arguments = parse_arguments()
    rows = []
    print(report.heading())
    for name, group in groupby(emulate(arguments), key=lambda call: call.subject.row["id"]):
        calls = list(group)
        least = fewest_instructions(calls[0].subject.row, calls[0].subject.output_shape)
        rows.append(RowCosts(name, least, [cost_of(call) for call in calls]))
        print(report.row_line(rows[-1]), flush=True)
        if arguments.hottest:
            print_hottest(calls[0], arguments.hottest)
    if not rows:
        sys.exit(f"no row matches {arguments.filter.pattern}")
    print("\n" + report.summary(rows))
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "race-arm.json").write_text(
        json.dumps([asdict(row) for row in rows], indent=1)
    )


if __name__ == "__main__":
    main()
