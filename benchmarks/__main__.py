"""`make bench`. Name some parts to run only those."""

import argparse
import compileall
import subprocess

from benchmarks import estimators, features, healing, installs, interfaces, strain, versus

PARTS = {
    part.__name__: part
    for part in (
        versus.singles,
        versus.batches,
        versus.footprint,
        interfaces.commands,
        interfaces.files,
        interfaces.calls,
        features.options,
        features.outcomes,
        features.training,
        healing.healing,
        healing.fitting,
        strain.interference,
        strain.refusals,
        strain.soak,
        strain.promotion,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--seconds", type=int, default=1, help="of load in each run")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"no such part: {', '.join(unknown)}")

compileall.compile_dir(installs.ROOT / "service", quiet=1)  # As an installer would.
installs.install_peers()
installs.install_baseline()
subprocess.run([installs.CURRENT.command, "compile"], check=True)
installs.CURRENT.train_starters()
installs.BASELINE.train_starters()
estimators.export()
for name in arguments.parts or PARTS:
    PARTS[name](arguments.rounds, arguments.seconds)
