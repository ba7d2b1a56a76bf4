"""Times whole contractions in f64 beside numpy, torch and TBLIS, and prints Markdown tables.

With a folder, the suites are its pairs.tsv and workloads.tsv. --seed makes others of those kinds.
All take turns on the same arrays, every result is checked, and each order is planned beforehand.
"""

import argparse
import ctypes
import importlib
import importlib.metadata
import math
import os
import re
import statistics
import string
import time
from pathlib import Path

import numpy as np
import opt_einsum
import run_cases
import threadpoolctl

# A turn is about this long, and the pause lets the last one's threads stop spinning.
TURN_SECONDS = 0.04
PAUSE_SECONDS = 0.03

# A way of calling a peer is timed only once if that takes this many times the best peer's time.
HOPELESS = 4


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        print(f"{name} is not run: {error}")
        return None


# TBLIS falls back on plain C for a processor that is newer than it is.
for flag, kernels in {"avx512dq": "skx", "avx2": "haswell"}.items():
    if flag in Path("/proc/cpuinfo").read_text().split():
        os.environ.setdefault("BLIS_ARCH_TYPE", kernels)

torch = optional("torch")
tblis = optional("pytblis")


class Ours:
    def __init__(self, arguments, case, objective="madds", rank=0):
        self.engine = arguments.engine
        sizes = ",".join(f"{label}={size}" for label, size in case.sizes.items())
        self.handle = ctypes.c_void_p(
            self.engine.case_open(
                case.einsum().encode(),
                sizes.encode(),
                objective.encode(),
                rank,
                arguments.threads,
                arguments.isa.encode(),
            )
        )

    def array(self, pointer, shape):
        return np.ctypeslib.as_array(pointer, (math.prod(shape),)).reshape(shape)

    def inputs(self, case):
        return [
            self.array(self.engine.case_input(self.handle, i), shape)
            for i, shape in enumerate(case.shapes())
        ]

    def output(self, case):
        shape = [case.sizes[label] for label in case.output]
        return self.array(self.engine.case_output(self.handle), shape)

    def steps(self):
        return [row.split() for row in self.engine.case_describe(self.handle).decode().splitlines()]

    def run(self, repeats):
        return self.engine.case_run(self.handle, repeats)

    def close(self):
        self.engine.case_close(self.handle)


def load_engine(path):
    engine = ctypes.CDLL(path)
    array = ctypes.POINTER(ctypes.c_double)
    results = {"open": ctypes.c_void_p, "input": array, "output": array}
    results |= {"run": ctypes.c_double, "madds": ctypes.c_double, "describe": ctypes.c_char_p}
    for name, result in results.items():
        getattr(engine, f"case_{name}").restype = result
    return engine


def in_letters(einsum):
    labels = dict.fromkeys(re.sub("[,>-]", "", einsum))
    return einsum.translate(dict(zip(map(ord, labels), string.ascii_letters, strict=False)))


def by_steps(steps, arrays, einsum, finish):
    def call():
        held = list(arrays)
        for taken, text in steps:
            held.append(einsum(text, *[held.pop(i) for i in taken]))
        return finish(held[0])

    return call


def list_peers(case, arrays):
    """Each library through opt_einsum's precompiled expression, and through its own einsum."""
    effort = "optimal" if len(arrays) < 7 else opt_einsum.RandomGreedy(max_repeats=256)
    path, info = opt_einsum.contract_path(case.einsum(), *arrays, optimize=effort)
    if 7 <= len(arrays) < 100 and len(case.output) < 12:
        exact, better = opt_einsum.contract_path(case.einsum(), *arrays, optimize="auto-hq")
        path, info = (exact, better) if better.opt_cost < info.opt_cost else (path, info)
    expression = opt_einsum.contract_expression(case.einsum(), *case.shapes(), optimize=path)
    steps = [(step[0], in_letters(step[2])) for step in info.contraction_list]

    def in_c_order(array):
        return np.asarray(array, order="C")

    def numpy_einsum(text, *operands):
        return np.einsum(text, *operands, optimize=["einsum_path", tuple(range(len(operands)))])

    peers = {
        ("numpy", "expression"): lambda: in_c_order(expression(*arrays)),
        ("numpy", "einsum"): by_steps(steps, arrays, numpy_einsum, in_c_order),
    }
    if torch:
        tensors = [torch.from_numpy(array) for array in arrays]
        peers["torch", "expression"] = lambda: expression(*tensors, backend="torch").contiguous()
        peers["torch", "einsum"] = by_steps(steps, tensors, torch.einsum, torch.Tensor.contiguous)
    if tblis:

        def tblis_einsum(text, *operands):
            if len(operands) != 2:
                return np.einsum(text, *operands)
            return tblis.contract(text, *operands)

        peers["TBLIS", "contract"] = by_steps(steps, arrays, tblis_einsum, in_c_order)
    return peers


def timer(call):
    def run(repeats):
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        return (time.perf_counter() - start) / repeats

    return run


def take_turns(runs, arguments):
    """The seconds of each, by round."""
    first = {name: run(1) for name, run in runs.items()}
    least = min((seconds for name, seconds in first.items() if name[0] != "ours"), default=math.inf)
    times = {name: [] for name in runs}
    for _ in range(arguments.rounds):
        for name, run in runs.items():
            if first[name] > max(HOPELESS * least, TURN_SECONDS) and name[0] != "ours":
                times[name].append(first[name])
                continue
            time.sleep(PAUSE_SECONDS * (arguments.threads > 1))
            if first[name] < TURN_SECONDS / 2:
                run(1)
            times[name].append(run(math.ceil(TURN_SECONDS / first[name])))
    return times


def measure_roofline():
    """Multiply-adds a second in OpenBLAS's square product, and bytes a second in a copy."""
    square = np.ones((1536, 1536))
    source, target = np.ones(1 << 23), np.ones(1 << 23)
    product = min(timer(lambda: square @ square)(1) for _ in range(7))
    copy = min(timer(lambda: np.copyto(target, source))(1) for _ in range(7))
    return 1536**3 / product, 2 * source.nbytes / copy


def race(case, arguments, roofline):
    ours = Ours(arguments, case)
    ours.run(1)
    result = ours.output(case)
    runs = {("ours", ""): ours.run}
    for name, call in list_peers(case, ours.inputs(case)).items():
        error = np.linalg.norm(np.asarray(call()) - result) / np.linalg.norm(result)
        if not error < 1e-9:
            raise SystemExit(f"{case.name}: {name} differs by {error}")
        runs[name] = timer(call)
    times = take_turns(runs, arguments)
    own = times.pop(("ours", ""))
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    best = min(medians, key=medians.get)

    def ratio(name):
        return statistics.median(peer / mine for peer, mine in zip(times[name], own, strict=True))

    madds = ours.engine.case_madds(ours.handle)
    bound = max(madds / roofline[0], 8 * case.elements() / roofline[1])
    cells = [statistics.median(own)] + [
        min((seconds for name, seconds in medians.items() if name[0] == library), default=None)
        for library in ("numpy", "torch", "TBLIS")
    ]
    kernels = " ".join(dict.fromkeys(step[0] for step in ours.steps()))
    print(
        f"| {case.name} | "
        + " | ".join("not run" if cell is None else f"{1e3 * cell:.3g}" for cell in cells)
        + f" | {ratio(best):.2f} | {ratio(('numpy', 'expression')):.1f}"
        + f" | {cells[0] / bound:.2f} | {kernels} |",
        flush=True,
    )
    ours.close()
    return ratio(best), cells[0] / bound


def print_suite(title, cases, arguments):
    roofline = measure_roofline()
    print(f"\nRoofline: {2e-9 * roofline[0]:.0f} GFLOP/s, {1e-9 * roofline[1]:.0f} GB/s\n")
    print(
        f"| {title}, ms | Ours | numpy | torch | TBLIS | Best peer / ours | opt_einsum / ours "
        "| Ours / roofline | Kernels |\n" + "|---" * 9 + "|"
    )
    ratios, bounds = zip(*(race(case, arguments, roofline) for case in cases), strict=True)
    print(
        f"\n{title}: {statistics.geometric_mean(ratios):.2f} times the best peer, at least "
        f"{min(ratios):.2f}; {statistics.geometric_mean(bounds):.2f} times the roofline"
    )


def set_threads(threads):
    threadpoolctl.threadpool_limits(threads)
    if torch:
        torch.set_num_threads(threads)
    if tblis:
        tblis.set_num_threads(threads)
    modules = [module for module in (np, opt_einsum, torch, tblis) if module]
    names = [module.__name__ for module in modules]
    print(", ".join(f"{name} {importlib.metadata.version(name)}" for name in names))
    for pool in threadpoolctl.threadpool_info():
        print(pool["prefix"], pool["version"], pool.get("architecture", ""), pool["num_threads"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", type=load_engine)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["pairs", "workloads"])
    parser.add_argument("--match", default="", help="a regular expression for the names")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--isa", default="", help="ours; set the peers' in their environment")
    arguments = parser.parse_args()

    set_threads(arguments.threads)
    for name in [arguments.only] if arguments.only else ["pairs", "workloads"]:
        if arguments.folder:
            cases = run_cases.read_suite(arguments.folder / f"{name}.tsv")
        else:
            cases = getattr(run_cases, f"seeded_{name}")(arguments.seed)
        cases = [case for case in cases if re.search(arguments.match, case.name)]
        if cases:
            print_suite(name, cases, arguments)


if __name__ == "__main__":
    main()
