"""Contractions for bench_run.py: those of a folder's suites, and seeded ones of the same kinds."""

import math
import random
import string
from dataclasses import dataclass


@dataclass
class Case:
    name: str
    inputs: list
    output: list
    sizes: dict

    def einsum(self):
        return ",".join(map("".join, self.inputs)) + "->" + "".join(self.output)

    def sizes_text(self):
        return ",".join(f"{label}={size}" for label, size in self.sizes.items())

    def shapes(self):
        return [tuple(self.sizes[label] for label in held) for held in self.inputs]

    def elements(self):
        tensors = [*self.inputs, self.output]
        return sum(math.prod(self.sizes[label] for label in held) for held in tensors)


def make(name, inputs, output, sizes):
    """Every label becomes a letter, which both the peers and the program take."""
    used = dict.fromkeys(label for held in inputs for label in held)
    letters = {
        label: string.ascii_letters[i] if i < len(string.ascii_letters) else chr(0x4E00 + i)
        for i, label in enumerate(used)
    }
    return Case(
        name,
        [[letters[label] for label in held] for held in inputs],
        [letters[label] for label in output],
        {letters[label]: sizes[label] for label in used},
    )


def from_einsum(name, einsum, sizes):
    inputs, output = einsum.split("->")
    return make(name, inputs.split(","), output, sizes)


def read_suite(path):
    cases = []
    for line in path.read_text().splitlines()[1:]:
        name, einsum, sizes = line.split("\t")
        pairs = (size.split("=") for size in sizes.split(","))
        cases.append(from_einsum(name, einsum, {label: int(size) for label, size in pairs}))
    return cases


def near(rand, size):
    return max(2, round(size * rand.uniform(0.75, 1.25)))


def seeded_pairs(seed):
    """Kept indices on each side, summed ones, and their usual sizes; all in a random order."""
    kinds = {
        "skinny3": ([190, 190], [24], [190]),
        "skinny4": ([48, 48, 48], [24], [48]),
        "skinny5": ([23, 23, 23, 23], [24], [24]),
        "transform": ([48, 48, 48], [48], [48]),
        "outer": ([24, 12, 8], [24, 12, 8], [24]),
        "deep": ([185], [185], [185, 185]),
        "tall": ([185, 185], [185], [185]),
        "square": ([42, 42], [42, 42], [42, 42]),
    }
    rand = random.Random(seed)
    cases = []
    for name, groups in kinds.items():
        for copy in range(1 if name == "square" else 3):
            sizes = {(g, i): near(rand, size) for g in range(3) for i, size in enumerate(groups[g])}

            def held(*wanted, sizes=sizes):
                labels = [label for label in sizes if label[0] in wanted]
                return rand.sample(labels, len(labels))

            cases.append(make(f"{name}_{copy}", [held(0, 2), held(1, 2)], held(0, 1), sizes))
    return cases


def circuit(name, rand, qubits, gates, closed):
    wires = list(range(qubits))
    inputs = [[wire] for wire in wires] if closed else [list(wires)]
    for gate in range(gates):
        first = rand.randrange(qubits)
        second = (first + rand.choice([1, 4])) % qubits
        made = [qubits + 2 * gate, qubits + 2 * gate + 1]
        inputs.append([*made, wires[first], wires[second]])
        wires[first], wires[second] = made
    inputs += [[wire] for wire in wires] if closed else []
    return make(name, inputs, [] if closed else wires, dict.fromkeys(range(qubits + 2 * gates), 2))


def overlap(rand, sites):
    bond = near(rand, 96)
    inputs = [
        [("s", i), *((side, k) for k in (i - 1, i) if 0 <= k < sites - 1)]
        for side in "ab"
        for i in range(sites)
    ]
    sizes = {label: 3 if label[0] == "s" else bond for held in inputs for label in held}
    return make("overlap", inputs, [], sizes)


def seeded_workloads(seed):
    rand = random.Random(seed)
    kinds = [
        ("tucker", "qpr,pi,jq,rk->jik", {"ijk": 180, "pqr": 30}),
        ("core", "kij,ip,qj,kr->rpq", {"ijk": 180, "pqr": 30}),
        ("mttkrp3", "ijk,ir,jr->kr", {"ijk": 180, "r": 26}),
        ("mttkrp4", "ijkl,ir,kr,lr->jr", {"ijkl": 48, "r": 20}),
        ("cp", "ir,jr,kr,lr->ijkl", {"ijkl": 48, "r": 20}),
        ("transform", "prqs,ip,qj,kr,sl->ijkl", {"pqrs": 47, "ijkl": 43}),
        ("dmrg", "wab,wuxs,sbd,xcd->uac", {"abcd": 330, "wx": 5, "us": 3}),
        ("attention", "bhqk,bkhd->bqhd", {"b": 3, "h": 10, "qk": 380, "d": 56}),
        ("batch", "bij,bkj->bik", {"b": 150000, "ijk": 5}),
        ("train", "ap,pbq,qcr,rds,se->abcde", {"abcde": 23, "pqrs": 19}),
        ("hadamard", "ijk,kji->ijk", {"ijk": 160}),
        ("marginal", "ijkl,jl->ik", {"ijkl": 50}),
    ]
    cases = [
        from_einsum(
            name, einsum, {label: near(rand, n) for labels, n in sizes.items() for label in labels}
        )
        for name, einsum, sizes in kinds
    ]
    return [
        *cases,
        overlap(rand, 30),
        circuit("state", rand, 21, 14, closed=False),
        circuit("amplitude", rand, 20, 90, closed=True),
    ]
