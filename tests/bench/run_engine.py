"""Our engine, loaded into bench_run.py, and how it takes turns with others."""

import ctypes
import math
import os
import time

import numpy as np

# A turn is about this long, and the pause lets the last one's threads stop spinning.
TURN_SECONDS = 0.04
PAUSE_SECONDS = 0.03

# A way of calling a peer is timed only once if that takes this many times the best peer's time.
HOPELESS = 4


class Ours:
    def __init__(self, arguments, case, objective="madds", rank=0):
        self.engine = arguments.engine
        self.handle = ctypes.c_void_p(
            self.engine.case_open(
                case.einsum().encode(),
                case.sizes_text().encode(),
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


def load_engine(build):
    os.environ["TCEXPLORER_WORKER"] = str(build / "src/tcexplorer-worker")
    engine = ctypes.CDLL(str(build / "tests/libbench-run.so"))
    array = ctypes.POINTER(ctypes.c_double)
    results = {"open": ctypes.c_void_p, "input": array, "output": array}
    results |= {"run": ctypes.c_double, "madds": ctypes.c_double, "predict": ctypes.c_double}
    results |= {"describe": ctypes.c_char_p}
    for name, result in results.items():
        getattr(engine, f"case_{name}").restype = result
    return engine


def timer(call):
    def run(repeats):
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        return (time.perf_counter() - start) / repeats

    return run


def take_turns(runs, arguments, rounds=None):
    """The seconds of each, by round."""
    first = {name: run(1) for name, run in runs.items()}
    least = min((seconds for name, seconds in first.items() if name[0] != "ours"), default=math.inf)
    times = {name: [] for name in runs}
    for _ in range(rounds or arguments.rounds):
        for name, run in runs.items():
            if first[name] > max(HOPELESS * least, TURN_SECONDS) and name[0] != "ours":
                times[name].append(first[name])
                continue
            time.sleep(PAUSE_SECONDS * (arguments.threads > 1))
            if first[name] < TURN_SECONDS / 2:
                run(1)
            times[name].append(run(math.ceil(TURN_SECONDS / first[name])))
    return times
