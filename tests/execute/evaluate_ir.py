"""The reference for generated IR: runs a tree on all lanes in step, and finds what has no defined result."""

import struct

import ir_tree as ir
from alu import M32
from trials import INPUTS, LANES, SHADER_LANES, WORDS, Input

Pointer = tuple[str, int]  # a local, and a word in it


class Undefined(Exception):
    """The statement reads what was never written, or uses an address outside every live local."""


class Lane:
    def __init__(self, tree: ir.Tree, given: Input, number: int) -> None:
        self.number, self.data = number, memoryview(given.data).cast("I")
        self.lengths = {local.name: local.length for local in tree.locals}
        self.live: dict[str, dict[int, int | Pointer]] = {x.name: {} for x in tree.locals if not x.marked}
        self.integers = {"i": given.i, "j": given.j}
        self.integers |= {name: self.value(ir.Word(n, True)) for n, name in enumerate(ir.INTEGERS)}
        self.pointers = {name: (tree.locals[0].name, 0) for name in ir.POINTERS}
        self.vectors = {name: [0] * width for name, width in tree.vectors.items()}

    def value(self, value: ir.Value) -> int:
        if isinstance(value, ir.Word):
            return self.data[value.index + value.own * ir.OWN_INPUTS * self.number]
        return self.integers[value] if isinstance(value, str) else value

    def mix(self, variable: str, value: int) -> None:
        self.integers[variable] = (33 * self.integers[variable] ^ value) & M32

    def words(self, variable: str) -> list[int]:
        return self.vectors.get(variable) or [self.integers[variable]]

    def address(self, place: ir.Place) -> Pointer:
        local, start = self.pointers.get(place.base, (place.base, 0))
        return local, start + place.offset + (self.value(place.index) & place.mask)

    def valid(self, place: ir.Place, count: int = 1) -> Pointer:
        local, start = self.address(place)
        if local not in self.live or start + count > self.lengths[local]:
            raise Undefined
        return local, start

    def store(self, variable: str, place: ir.Place) -> None:
        values: list[int | Pointer] = (
            [self.pointers[variable]] if variable in self.pointers else [*self.words(variable)]
        )
        local, start = self.valid(place, len(values))
        self.live[local].update(enumerate(values, start))

    def load(self, variable: str, place: ir.Place) -> None:
        count = len(self.vectors.get(variable, [0]))
        local, start = self.valid(place, count)
        found = [self.live[local].get(start + n) for n in range(count)]
        integers = [value for value in found if isinstance(value, int)]
        if variable in self.pointers and isinstance(found[0], tuple):
            self.pointers[variable] = found[0]
        elif variable in self.pointers or len(integers) < count:
            raise Undefined
        elif variable in self.vectors:
            self.vectors[variable] = integers
        else:
            self.mix(variable, integers[0])

    def run(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Marker(local, True):
                self.live[local] = {}
            case ir.Marker(local, False):
                self.live.pop(local, None)
            case ir.Mix(variable, value) | ir.WholeWaveCall(variable, value):
                self.mix(variable, self.value(value))
            case ir.Point(pointer, place, condition) if self.value(condition) & 1:
                self.pointers[pointer] = self.address(place)
            case ir.Store(variable, place):
                self.store(variable, place)
            case ir.Load(variable, place):
                self.load(variable, place)
            case ir.UnusedLoad(variable, place):
                self.valid(place)
                self.mix(variable, 0)
            case ir.Compare(variable, (a, b)):
                self.mix(variable, self.valid(a) == self.valid(b))
            case ir.Define(vector, value):
                self.vectors[vector] = [self.value(value) + n & M32 for n in range(len(self.vectors[vector]))]
            case ir.Insert(vector, element, value):
                self.vectors[vector][element] = self.value(value)
            case ir.Extract(variable, vector, element):
                self.mix(variable, self.vectors[vector][element])


class Evaluation:
    """Statements in `omitted` do not run. One that proves undefined joins them, which makes this run worthless."""

    def __init__(self, tree: ir.Tree, given: Input, omitted: set[ir.Statement]) -> None:
        self.omitted, self.out = omitted, [0] * WORDS
        self.shown = SHADER_LANES if tree.shader else range(LANES)
        numbers = {lane & ~3 | n for lane in SHADER_LANES for n in range(4)} if tree.pixel else self.shown
        self.run(tree.body, [Lane(tree, given, number) for number in numbers])

    def run(self, body: list[ir.Statement], lanes: list[Lane]) -> None:
        for statement in body:
            if lanes and statement not in self.omitted:
                try:
                    self.step(statement, lanes)
                except Undefined:
                    self.omitted.add(statement)

    def step(self, statement: ir.Statement, lanes: list[Lane]) -> None:
        match statement:
            case ir.If(condition, then, otherwise):
                taken = [lane for lane in lanes if lane.value(condition) & 1]
                self.run(then, taken)
                self.run(otherwise, [lane for lane in lanes if lane not in taken])
            case ir.Loop(rounds, skip, first, second):
                longer = [lane for lane in lanes if lane.value(rounds) & 1]
                self.run(first, [lane for lane in lanes if not lane.value(skip) & 1])
                self.run(second + first + second, lanes)
                self.run(first + second, longer)
            case ir.HoldScalars(variable, widths, body):
                self.run(body, lanes)
                for lane in lanes:
                    for n in range(len(widths)):
                        lane.mix(variable, lane.value("j") + 100 * n)
            case ir.Neighbour(variable, source, distance):
                values = {lane.number: lane.value(source) for lane in lanes}
                for lane in lanes:
                    lane.mix(variable, values.get(lane.number ^ distance, 0))
            case ir.Output(variable, index):
                for lane in lanes:
                    if lane.number in self.shown:
                        start, words = ir.OWN_OUTPUTS * lane.number + index, lane.words(variable)
                        self.out[start : start + len(words)] = words
            case _:
                for lane in lanes:
                    lane.run(statement)


def evaluate(tree: ir.Tree) -> tuple[set[ir.Statement], list[bytes]]:
    """The statements to leave out so that the program is defined on INPUTS, and its results without them."""
    omitted: set[ir.Statement] = set()
    while True:
        before = len(omitted)
        outs = [Evaluation(tree, given, omitted).out for given in INPUTS]
        if len(omitted) == before:
            return omitted, [struct.pack(f"<{WORDS}I", *out) for out in outs]
