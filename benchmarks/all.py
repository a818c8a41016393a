"""Every figure of docs/benchmarks.md, one script after another. It takes about three hours.

python benchmarks/all.py [SECTION...] [--out FOLDER]

Each section's output goes to a file of its own. Run it from the top of the project, with
NESY_DATA set and the machine idle.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
HARD = "paths-3 paths-4 total-20 add-15 add-100 sudoku formula"
OTHERS = (
    "pairs modulo equations product any less same greatest sorted parity majority skewed noisy "
    "wide few"
)
TUNING = "--held-out --first-seed 100"
SECTIONS = {
    "inference": ["inference.py", "problog.py --limit 15", "layer.py"],
    "deepproblog": ["deepproblog.py addition --digits 1 --seconds 9999", "deepproblog.py programs"],
    "convergence": [
        f"convergence.py default --tasks {HARD}",
        f"convergence.py plain --seeds 1 --tasks {HARD}",
        f"convergence.py --seeds 1 --tasks {OTHERS}",
    ],
    "ablation": [
        f"convergence.py default aids {TUNING} --seeds 1 --tasks paths-4 modulo equations less "
        "same greatest sorted majority skewed noisy wide few",
        f"convergence.py default start --start {TUNING} --seeds 3 --tasks modulo equations less "
        "sorted skewed wide",
        f"convergence.py high-rate high-rate+no-mending {TUNING} --seeds 2 --tasks equations less",
    ],
    "speed": ["ablkit_ratios.py", "overhead.py", "abduction_ranks.py"],
    "abduction": ["abduction.py tasks noise --seeds 3", "abduction.py records"],
    "ablsim": [
        "abduction.py measures --tasks cifar-equations --measures similarity",
        "abduction.py measures --tasks cifar-equations --measures similarity --hidden 128",
        "abduction.py measures --tasks addition --measures similarity --seeds 1",
        "ablsim_figures.py --out docs/decipherment.png",
    ],
    "rules": [
        "rules.py",
        "rules_studies.py worst --seeds 10",
        "rules_studies.py --seeds 1",
        "babi.py",
    ],
    "recursion": [
        "recursion.py",
        *(f"recursion.py --textbook {name}" for name in ("first", "second", "third")),
    ],
    "tables": [
        "tables.py",
        "tables.py --only auto,tree iris wine breast_cancer",
        "tables.py million",
    ],
    "tsetlin": ["tsetlin.py speed scale xor tables conv --cpu"],
    "discovery": ["discovery.py", "../examples/discover_sums.py"],
    "text": [
        "reports.py parties",
        "reports.py speed",
        "../examples/political_terror.py",
        "plv.py --runs 2",
        "sentencing.py",
    ],
    "interfaces": ["interfaces.py"],
    "safety": ["kills.py", "bounds.py"],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", default=[*SECTIONS], help=", ".join(SECTIONS))
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks"))
    options, failed = parser.parse_args(), []
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    for section in options.sections:
        with (options.out / f"{section}.txt").open("w") as out:
            for command in SECTIONS[section]:
                print(command, flush=True)
                print(f"$ {command}", file=out, flush=True)
                script, *arguments = command.split()
                done = subprocess.run(
                    [sys.executable, HERE / script, *arguments],
                    stdout=out,
                    env=os.environ | {"OMP_NUM_THREADS": "1"},
                    check=False,
                )
                failed += [command] * bool(done.returncode)
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)
