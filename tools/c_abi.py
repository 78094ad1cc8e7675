"""Compare the C interface with its baseline by abidiff, or record the baseline.

New functions and new constants pass. So do new fields at the end of a struct that has a
`struct_size`, and new fields that take the place of `reserved` entries. Any other change fails.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
BASELINE = ROOT / ".ci" / "c-interface.abi"
NOTHING_OF_THIS_MACHINE = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs"]


def probe_source(header: str) -> str:
    """C with a variable for each function and constant, whose type shows its signature or value.

    The library itself has no debug information, and abidiff cannot pair up nameless enums.
    """
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    functions = re.findall(r"RESPOOL_API[^;(]*?(\w+)\(", code)
    enums = " ".join(re.findall(r"enum\s*\w*\s*\{(.*?)\}", code, flags=re.DOTALL))
    constants = sorted(set(re.findall(r"RESPOOL_\w+", enums)))
    lines = ["#include <respool/respool.h>"]
    lines += [f"__typeof__({name})* type_of_{name};" for name in functions]
    lines += [f"char one_more_than_{name}[{name} + 1];" for name in constants]
    return "\n".join(lines) + "\n"


def describe(include: Path, work: Path) -> str:
    """The interface under the folder `include`, as libabigail's XML."""
    (work / "probe.c").write_text(probe_source((include / "respool" / "respool.h").read_text()))
    compiler = ["gcc", "-g", "-shared", "-fPIC", "-nostdlib", f"-I{include.resolve()}"]
    subprocess.run([*compiler, "probe.c", "-o", "probe.so"], cwd=work, check=True)
    abidw = ["abidw", *NOTHING_OF_THIS_MACHINE, "--type-id-style", "hash", "probe.so"]
    return subprocess.check_output(abidw, cwd=work, text=True)


def structs_of(corpus: ElementTree.Element) -> dict[str, ElementTree.Element]:
    return {struct.attrib["name"]: struct for struct in corpus.iter("class-decl")}


def offset_of(member: ElementTree.Element) -> int:
    return int(member.attrib["layout-offset-in-bits"])


def drop_members(struct: ElementTree.Element, first_bit: int) -> None:
    for member in struct.findall("data-member"):
        if offset_of(member) >= first_bit:
            struct.remove(member)


def hide_growth(baseline: ElementTree.Element, current: ElementTree.Element) -> None:
    """Cut each struct that can grow down to the fields that an old caller knows.

    abidiff's own rule for appended fields would also excuse other changes to the same struct.
    """
    current_structs = structs_of(current)
    for name, old in structs_of(baseline).items():
        new = current_structs.get(name)
        if new is None:
            continue
        if old.find("data-member/var-decl[@name='struct_size']") is not None:
            old_size = int(old.attrib["size-in-bits"])
            new.set("size-in-bits", str(min(old_size, int(new.attrib["size-in-bits"]))))
            drop_members(new, old_size)
        # Such a struct must keep its size, which abidiff still compares.
        reserved = old.find("data-member/var-decl[@name='reserved']/..")
        if reserved is not None:
            drop_members(old, offset_of(reserved))
            drop_members(new, offset_of(reserved))


def write(corpus: ElementTree.Element, path: Path) -> Path:
    # libabigail recognises its XML only with single quotes.
    path.write_text(ElementTree.tostring(corpus, encoding="unicode").replace('"', "'"))
    return path


def main() -> int:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--include", type=Path, default=ROOT / "include", metavar="FOLDER")
    parser.add_argument("--record", action="store_true", help="make the additions binding too")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        description = describe(args.include, Path(folder))
        if args.record:
            BASELINE.write_text(description)
            return 0
        baseline = ElementTree.fromstring(BASELINE.read_text())
        current = ElementTree.fromstring(description)
        hide_growth(baseline, current)
        files = write(baseline, Path(folder, "old.abi")), write(current, Path(folder, "new.abi"))
        # A renamed field is harmless to a binary, but not to its source.
        abidiff = ["abidiff", "--no-default-suppression", "--no-added-syms", "--harmless"]
        return subprocess.run([*abidiff, *files], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
