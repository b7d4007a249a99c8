"""`make bench`. Name some parts to run only those."""

import argparse

from benchmarks import interfaces, servers, strain, versus

PARTS = {
    part.__name__: part
    for part in (
        versus.throughput,
        versus.footprint,
        strain.interference,
        strain.refusals,
        strain.soak,
        strain.promotion,
        interfaces.commands,
        interfaces.files,
        interfaces.calls,
        interfaces.training,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--seconds", type=int, default=2, help="of load in each run")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"no such part: {', '.join(unknown)}")

servers.prepare()
for name in arguments.parts or PARTS:
    PARTS[name](arguments.rounds, arguments.seconds)
