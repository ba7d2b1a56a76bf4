"""Times the search beside opt_einsum and cotengra, and prints the tables as Markdown.

With a folder, the networks are those in its exact/ and networks/, and the optima and records are
read from the tables of its README.md. Without one, a few seeded networks stand in.
"""

import argparse
import json
import math
import multiprocessing
import os
import random
import re
import signal
import statistics
import subprocess
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import cotengra
import opt_einsum

PEER_SECONDS = 20
LEAST_TELLING_SECONDS = 0.2
REPEATS = 3

# Each gets the whole time, and the better counts.
COTENGRA_SETTINGS = [
    {"methods": ["kahypar", "greedy"], "reconf_opts": {}},
    {"methods": ["kahypar", "random-greedy"], "simulated_annealing_opts": {}, "reconf_opts": {}},
]


def read_network(path):
    data = json.loads(path.read_text())
    if "einsum" in data:
        data = {
            "inputs": data["einsum"]["ixs"],
            "output": data["einsum"]["iy"],
            "size_dict": data["size"],
        }
    inputs = [[str(label) for label in tensor] for tensor in data["inputs"]]
    return inputs, [str(label) for label in data["output"]], data["size_dict"]


def shuffled(network, rand):
    inputs, output, sizes = network
    names = dict(zip(sizes, map(str, rand.sample(range(len(sizes)), len(sizes))), strict=True))
    tensors = [[names[label] for label in rand.sample(held, len(held))] for held in inputs]
    rand.shuffle(tensors)
    return tensors, [names[label] for label in output], {names[k]: v for k, v in sizes.items()}


def from_bonds(n_tensors, bonds, size):
    inputs = [[] for _ in range(n_tensors)]
    for label, ends in enumerate(bonds):
        for end in ends:
            inputs[end].append(str(label))
    return inputs, [], {str(label): size() for label in range(len(bonds))}


def lattice(rows, columns, size):
    sites = range(rows * columns)
    across = [(site, site + 1) for site in sites if (site + 1) % columns]
    return from_bonds(
        len(sites), across + [(site - columns, site) for site in sites[columns:]], size
    )


def ring_with_chords(n_tensors, rand, size):
    ends = rand.sample(range(n_tensors), n_tensors)
    ring = [(site, (site + 1) % n_tensors) for site in range(n_tensors)]
    return from_bonds(n_tensors, ring + list(zip(ends[::2], ends[1::2], strict=True)), size)


def seeded_networks():
    rand = random.Random(1)

    def mixed():
        return rand.randint(2, 8)

    exact = {"lattice 5x5": lattice(5, 5, mixed), "chords 26": ring_with_chords(26, rand, mixed)}
    large = {
        "lattice 24x24": lattice(24, 24, lambda: 2),
        "chords 150": ring_with_chords(150, rand, mixed),
    }
    return exact, large


def count_madds(network, steps):
    """Recounts a plan from its operands alone."""
    inputs, output, sizes = network
    factors = [set(held) for held in inputs]
    holders = Counter(label for held in [*factors, set(output)] for label in held)
    total = 0
    for operands in steps:
        touched = Counter(label for operand in operands for label in factors[operand])
        kept = {label for label, times in touched.items() if times < holders[label]}
        total += math.prod(sizes[label] for label in touched)
        holders.subtract(touched)
        holders.update(kept)
        for operand in operands:
            factors[operand] = None
        factors.append(kept)
    assert [held for held in factors if held is not None] == [set(output)]
    return total


def plan(program, network, *flags):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(dict(zip(("inputs", "output", "size_dict"), network, strict=True)), file)
        file.flush()
        command = [program, "plan", file.name, "--json", "--objective", "madds", *flags]
        answer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    answer["madds"] = count_madds(network, [step["operands"] for step in answer["steps"]])
    assert math.isclose(answer["madds"], answer["cost"]["madds"], rel_tol=1e-12)
    return answer


def serve(pipe, function, arguments):
    os.setpgrp()
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    pipe.send((function(*arguments), time.perf_counter() - start))


def within(seconds, function, *arguments):
    """The result and its time, or None. The peer's own workers end with it."""
    ours, theirs = multiprocessing.Pipe()
    peer = multiprocessing.Process(target=serve, args=(theirs, function, arguments))
    peer.start()
    outcome = ours.recv() if ours.poll(seconds) else None
    os.killpg(peer.pid, signal.SIGKILL)
    peer.join()
    return outcome


def run_dp(network, outer):
    inputs, output, sizes = network
    search = opt_einsum.paths.DynamicProgramming(search_outer=outer)
    return search([frozenset(held) for held in inputs], frozenset(output), sizes)


def run_cotengra(network, seconds, settings):
    inputs, output, sizes = network
    symbols = {label: cotengra.get_symbol(i) for i, label in enumerate(sizes)}
    search = cotengra.HyperOptimizer(
        minimize="flops",
        max_time=seconds,
        max_repeats=10**9,
        parallel=len(os.sched_getaffinity(0)),
        **settings,
    )
    tree = search.search(
        [[symbols[label] for label in held] for held in inputs],
        [symbols[label] for label in output],
        {symbols[label]: size for label, size in sizes.items()},
    )
    return tree.get_ssa_path()


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def time_exactly(program, network, moves):
    """Ours and the peer's, in turn. Seconds are the median."""
    ours, theirs = [], []
    for _ in range(REPEATS):
        ours.append(plan(program, network, "--moves", moves, "--threads", "1"))
        if not theirs or (theirs[0] and theirs[0][1] < PEER_SECONDS / 4):
            theirs.append(within(PEER_SECONDS, run_dp, network, moves == "pair"))
    peer = statistics.median(outcome[1] for outcome in theirs if outcome) if theirs[0] else None
    return ours[0], statistics.median(answer["search_seconds"] for answer in ours), peer


def exact_table(program, networks, known, moves):
    ratios = []
    print_heading(f"`--moves {moves}`", "Multiply-adds", "Proven", "Seconds", "`dp`", "Ratio")
    for name, network in networks.items():
        answer, seconds, peer = time_exactly(program, network, moves)
        if moves == "index" and name in known:
            assert answer["madds"] == int(known[name][0]), f"{name} misses its optimum"
        if peer and peer >= LEAST_TELLING_SECONDS:
            ratios.append(peer / seconds)
        print_row(
            name,
            f"{answer['madds']:.6g}",
            "yes" if answer["exact"] else "no",
            f"{seconds:.2g}",
            f"{peer:.2g}" if peer else f"over {PEER_SECONDS}",
            f"{peer / seconds:.0f}" if peer else "",
        )
    if ratios:
        print(f"\nGeometric mean where `dp` takes {LEAST_TELLING_SECONDS} s or more: ", end="")
        print(f"{statistics.geometric_mean(ratios):.0f} times as fast")


def best_of_cotengra(network, seconds):
    outcomes = [
        within(3 * seconds + 10, run_cotengra, network, seconds, settings)
        for settings in COTENGRA_SETTINGS
    ]
    found = [(count_madds(network, path), taken) for path, taken in filter(None, outcomes)]
    return f"{math.log2(min(found)[0]):.3f} ({min(found)[1]:.0f} s)" if found else "no answer"


def large_table(program, networks, known, seconds, with_peer):
    print_heading(
        f"log2 multiply-adds in {seconds:g} s", "Tensors", "Ours", "Shuffled", "Record", "cotengra"
    )
    for name, network in networks.items():
        flags = ("--moves", "pair", "--budget", str(seconds))
        print_row(
            name,
            len(network[0]),
            *(
                f"{math.log2(plan(program, one, *flags)['madds']):.3f}"
                for one in (network, shuffled(network, random.Random(1)))
            ),
            known[name][1] if name in known else "",
            best_of_cotengra(network, seconds) if with_peer else "not run",
        )


def main():
    parser = argparse.ArgumentParser(prog="./dev bench search", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--only", choices=["index", "pair", "large"], help="print one table")
    parser.add_argument("--seconds", type=float, default=7, help="for each large network")
    parser.add_argument("--match", default="", help="only networks whose names match this pattern")
    parser.add_argument("--no-cotengra", action="store_true")
    options = parser.parse_args()

    exact, large = seeded_networks()
    known = {}
    if options.folder:
        exact, large = (
            {
                path.stem: read_network(path)
                for path in sorted((options.folder / part).glob("*.json"))
                if re.search(options.match, path.stem)
            }
            for part in ("exact", "networks")
        )
        rows = (line.split("|") for line in (options.folder / "README.md").read_text().splitlines())
        known = {row[1].strip(): [cell.strip() for cell in row[2:]] for row in rows if len(row) > 3}

    print(f"opt_einsum {opt_einsum.__version__}, cotengra {cotengra.__version__}")
    for moves in ("index", "pair"):
        if options.only in (None, moves):
            exact_table(options.program, exact, known, moves)
    if options.only in (None, "large"):
        large_table(options.program, large, known, options.seconds, not options.no_cotengra)


if __name__ == "__main__":
    main()
