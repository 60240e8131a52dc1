"""Generates programs that clang would not write: lives that do not nest, addresses that outlast them, and lanes that
read each other across spills.

A statement need only be likely to be defined, since evaluate_ir.py leaves out those that are not.
"""

import random
from collections.abc import Callable

import ir_tree as ir

FLAGS = {
    "-enable-misched=0": 0.15,
    "-disable-promote-alloca-to-vector": 0.7,
    "-global-isel -global-isel-abort=0": 0.08,
}
# Without this, LLVM itself gets most carried addresses wrong, and the plugin could not be blamed.
FLAGS["-stackcoloring-lifetime-start-on-first-use=0"] = 0.9
WIDE = "w"  # a vector that is too wide for a buffer store
Body = list[ir.Statement]
Maker = Callable[[], Body]


class Generator:
    """`kind` is addresses, pixel or whole-wave."""

    def __init__(self, seed: int, kind: str) -> None:
        self.random = r = random.Random(seed)
        pixel, spills = kind == "pixel", kind != "addresses" or r.random() < 0.2
        flags = [
            r.choice(["-O1", "-O2", "-O3"]),
            *(flag for flag, chance in FLAGS.items() if r.random() < chance),
        ]
        vectors = {f"w{n}": r.choice([2, 3, 4, 4]) for n in range(4 if spills else 1)}
        vectors[WIDE] = 8
        forms = {
            "addresses": ["kernel"] * 3 + ["called"],
            "pixel": ["ps"],
            "whole-wave": ["kernel", "called", "cs"],
        }
        if kind == "whole-wave":  # so few registers for spilt SGPRs that they spill in turn
            flags.append(f"-amdgpu-num-vgprs-for-wwm-alloc={r.randint(1, 3)}")
        self.tree = ir.Tree(r.choice(forms[kind]), 32 if pixel else 48, flags, vectors)
        self.lengths = r.choice([[16, 32, 64], [64, 128, 256], [1, 2, 5, 16, 40, 130, 700, 1100]])
        self.ways = ["plain", "plain", "volatile"] + [
            way for way in ("flat", "call") if not self.tree.shader and r.random() < 0.25
        ]
        self.budget = self.depth = 0
        self.crossing = kind != "addresses"  # whether lanes may read each other here
        self.spare = self.local(marked=False, length=4)
        self.live = [self.spare]
        self.written = [ir.Place(self.spare.name)]

        optional: list[Maker] = [
            self.carry,
            self.carry,
            self.point,
            self.park,
            self.compare,
            self.arms,
            self.unused,
            self.restart,
            self.staggered,
        ]
        self.kinds: list[Maker] = [self.output]
        self.kinds += [maker for maker in (self.branch, self.loop) if r.random() < 0.6]
        if kind == "addresses" or r.random() < 0.3:
            self.kinds += [self.scope, self.store, self.load, self.load]
            self.kinds += [maker for maker in optional if r.random() < 0.5]
        if spills:
            self.kinds += [self.hold, self.hold, self.change, self.clobber, self.neighbour]
        if self.tree.form == "cs":  # HSA has no whole-wave functions
            self.kinds += [self.whole_wave_call] * 2
        outermost: dict[str, list[Maker]] = {
            "addresses": [self.scope, self.scope, self.carry],
            "pixel": [self.hold, self.change_in_exact],
            "whole-wave": [self.hold_scalars, self.wait_in_slot, self.hold],
        }
        self.outermost = outermost[kind]

    def local(self, marked: bool = True, length: int = 0) -> ir.Local:
        alignment = self.random.choice([4, 4, 4, 4, 16, 64])
        local = ir.Local(
            f"a{len(self.tree.locals)}", length or self.random.choice(self.lengths), alignment, marked
        )
        self.tree.locals.append(local)
        return local

    def integer(self) -> str:
        return self.random.choice(ir.INTEGERS)

    def vector(self) -> str:
        return self.random.choice(list(self.tree.vectors))

    def word(self) -> ir.Word:
        return ir.Word(self.random.randrange(64), self.random.random() < 0.7)

    def uniform(self) -> ir.Value:
        return (
            self.random.choice(["i", "j"])
            if self.random.random() < 0.7
            else ir.Word(self.random.randrange(64), False)
        )

    def value(self) -> ir.Value:
        choices: list[ir.Value] = [self.integer(), self.word(), self.uniform()]
        return self.random.choice(choices)

    def place(self, local: ir.Local) -> ir.Place:
        """Its index does not change, so the same place finds what was stored there."""
        r, n = self.random, local.length
        offset = r.choice([0, 0, n // 2, n // 4, n - 1, r.randrange(n)])
        mask = r.choice([0, 1, 1023]) & (1 << (n - offset).bit_length() - 1) - 1
        return ir.Place(local.name, offset, r.choice([self.uniform(), self.word()]), mask)

    def write(self, place: ir.Place) -> Body:
        self.written.append(place)
        variable = self.integer()
        return [ir.Mix(variable, self.word()), ir.Store(variable, place, self.random.choice(self.ways))]

    def read(self, place: ir.Place) -> Body:
        return [ir.Load(self.integer(), place, self.random.choice(self.ways))]

    def fill(self, local: ir.Local) -> Body:
        return [x for _ in range(self.random.randint(2, 4)) for x in self.write(self.place(local))]

    def begin(self, local: ir.Local) -> Body:
        self.live.append(local)
        return [ir.Marker(local.name, True)] if local.marked else []

    def finish(self, local: ir.Local) -> Body:
        """Reads all that the local holds, and ends its life."""
        body = [x for place in self.written if place.base == local.name for x in self.read(place)]
        self.written = [place for place in self.written if place.base != local.name]
        self.live.remove(local)
        return body + [ir.Marker(local.name, False)] * (local.marked and self.random.random() < 0.95)

    def store(self) -> Body:
        place = self.place(self.random.choice(self.live))
        if self.random.random() < 0.15:
            return [ir.Store(self.vector(), place), ir.Load(self.vector(), place, "volatile")]
        return self.write(place)

    def load(self) -> Body:
        return self.read(self.random.choice(self.written))

    def output(self) -> Body:
        variable = self.random.choice([name for name in [*ir.INTEGERS, *self.tree.vectors] if name != WIDE])
        return [ir.Output(variable, self.random.randrange(4, 56))]

    def scope(self, middle: Body | None = None) -> Body:
        locals_ = [self.local(self.random.random() < 0.9) for _ in range(self.random.randint(1, 3))]
        body = [x for step in (self.begin, self.fill) for local in locals_ for x in step(local)]
        body += (middle or []) + self.statements(0, 3)
        return body + [x for local in locals_ for x in self.finish(local)]

    def staggered(self) -> Body:
        """Each life begins before the last one ends."""
        body: Body = []
        locals_ = [self.local() for _ in range(3)]
        for last, local in zip([None, *locals_], locals_):
            body += (
                self.begin(local)
                + self.fill(local)
                + (self.finish(last) if last else [])
                + self.statements(0, 1)
            )
        return body + self.finish(locals_[-1])

    def restart(self) -> Body:
        """A local with two lives, of which a branch may skip the first's end."""
        local = self.local()
        body = self.begin(local) + self.fill(local)
        end = self.finish(local)
        body += [ir.If(self.value(), end, [])] if self.random.random() < 0.5 else end
        return body + self.scope() + self.begin(local) + self.fill(local) + self.finish(local)

    def point(self) -> Body:
        pointer, place = self.random.choice(ir.POINTERS), self.random.choice(self.written)
        self.written.append(ir.Place(pointer))
        return [
            ir.Point(pointer, place, self.random.choice([1, self.value()])),
            *self.write(ir.Place(pointer)),
        ]

    def park(self) -> Body:
        """An address that only memory holds for a while."""
        pointer, cell = self.random.choice(ir.POINTERS), ir.Place(self.spare.name, self.random.randint(1, 3))
        how = self.random.choice(["volatile", "integer"])
        body = [ir.Point(pointer, self.random.choice(self.written)), ir.Store(pointer, cell, how)]
        return body + self.statements(1, 2) + [ir.Load(pointer, cell, how)] + self.read(ir.Place(pointer))

    def carry(self) -> Body:
        """An address from the last round is used in the local's next life, before anything names the local."""
        r, carried, pointer = self.random, self.local(), self.random.choice(ir.POINTERS)
        cell, how = ir.Place(self.spare.name, r.randint(1, 3)), r.choice(["", "volatile", "integer"])
        save: Body = [ir.Store(pointer, cell, how)] if how else []
        restore: Body = [ir.Load(pointer, cell, how)] if how else []
        through = ir.Place(pointer)
        first = [
            ir.Marker(carried.name, True),
            *self.scope([*restore, ir.Store(self.integer(), through, "volatile")]),
        ]
        place = self.place(carried)
        place = r.choice([place, ir.Place(carried.name, place.offset, self.integer(), place.mask)])
        second = [
            *self.read(through),
            ir.Point(pointer, place),
            ir.Store(self.integer(), through, "volatile"),
            *save,
            ir.Marker(carried.name, False),
        ]
        return [
            ir.Point(pointer, ir.Place(self.spare.name)),
            *save,
            ir.Loop(self.uniform(), 0, first, second),
        ]

    def compare(self) -> Body:
        """Addresses are compared, that of a local which is never accessed among them."""
        local, other = self.local(), self.random.choice(self.live)
        pointer = self.random.choice(ir.POINTERS)
        body = self.begin(local) + [ir.Point(pointer, ir.Place(local.name))] + self.statements(0, 1)
        return (
            body
            + [ir.Compare(self.integer(), (ir.Place(pointer), ir.Place(other.name)))]
            + self.finish(local)
        )

    def arms(self) -> Body:
        """Two locals of one scope, of which no path uses both."""
        marked = self.random.random() < 0.5
        locals_ = [self.local(marked), self.local(marked)]
        then, otherwise = (
            [x for step in (self.write, self.read) for place in places for x in step(place)]
            for places in ([self.place(local) for _ in range(3)] for local in locals_)
        )
        del self.written[-6:]
        start, end = (
            [ir.Marker(local.name, begins) for local in locals_ if marked] for begins in (True, False)
        )
        return [*start, ir.If(self.value(), then, otherwise), *end]

    def unused(self) -> Body:
        local = self.local(self.random.random() < 0.5)
        return self.begin(local) + [ir.UnusedLoad(self.integer(), self.place(local))] + self.finish(local)

    def nested(self, uniform: bool) -> Body:
        """Statements that may not run, so that what they write does not count as written."""
        written, crossing = list(self.written), self.crossing
        self.crossing &= uniform
        body = self.statements(1, 3)
        self.written, self.crossing = written, crossing
        return body

    def branch(self) -> Body:
        uniform = self.random.random() < 0.5
        condition = self.uniform() if uniform else self.value()
        return [
            ir.If(condition, self.nested(uniform), self.nested(uniform) if self.random.random() < 0.5 else [])
        ]

    def loop(self) -> Body:
        uniform = self.random.random() < 0.5
        skip = self.value() if not uniform and self.random.random() < 0.3 else 0
        return [
            ir.Loop(
                self.uniform() if uniform else self.value(), skip, self.nested(uniform), self.nested(uniform)
            )
        ]

    def clobber(self) -> Body:
        """Whole-wave values need some registers that nothing clobbers."""
        return [
            ir.Clobber("v", 0, self.tree.vgprs - (1 if self.tree.pixel else self.random.choice([11, 13, 15])))
        ]

    def neighbour(self) -> Body:
        return [ir.Neighbour(self.integer(), self.integer(), self.random.randint(1, 3))] * self.crossing

    def show(self, vector: str, elements: list[int]) -> Body:
        """The elements reach the result through another lane."""
        variable = self.integer()
        body: Body = [ir.Extract(variable, vector, element) for element in elements]
        return body + [ir.Neighbour(self.integer(), variable, self.random.randint(1, 3))] * self.crossing

    def hold(self) -> Body:
        """A vector that lives across a clobber."""
        vector = self.vector()
        body = [ir.Define(vector, self.value()), *self.clobber(), *self.statements(0, 3), ir.Pin(vector)]
        return body + self.show(vector, self.random.sample(range(self.tree.vectors[vector]), 2))

    def change(self) -> Body:
        vector = self.vector()
        return [
            ir.Insert(vector, self.random.randrange(self.tree.vectors[vector]), self.value()),
            *self.clobber(),
        ]

    def change_in_exact(self) -> Body:
        """Only an output needs the new element, so helper lanes skip the spill that follows. They need the others."""
        vector, narrow = self.random.sample([name for name in self.tree.vectors if name != WIDE], 2)
        changed, *kept = self.random.sample(range(self.tree.vectors[vector]), self.tree.vectors[vector])
        body = [ir.Define(vector, self.word()), *self.show(vector, kept[:1])]
        for other in self.random.sample([WIDE, narrow], self.random.randint(1, 2)):
            body += [
                ir.Define(other, self.word()),
                *self.clobber(),
                ir.Pin(other),
                *self.clobber(),
                ir.Pin(other),
            ]
        body += [ir.Output(self.integer(), 4), ir.Insert(vector, changed, self.random.randrange(1000))]
        for _ in range(self.random.randint(1, 2)):
            body += [ir.Output(vector, self.random.randrange(4, 56)), *self.clobber()]
        return body + self.show(vector, kept[:2])

    def hold_scalars(self) -> Body:
        """SGPRs spill to lanes of VGPRs, and those spill with all their lanes, even under a narrow exec."""
        widths = [self.random.choice([4, 8, 16, 16]) for _ in range(self.random.randint(6, 18))]
        inner = [ir.Clobber("s", 36, 95), *self.clobber(), *self.statements(1, 2)]
        held = ir.HoldScalars(
            self.integer(), widths, inner if self.random.random() < 0.5 else inner + self.hold()
        )
        crosses = any(isinstance(x, (ir.Neighbour, ir.If, ir.Loop)) for x in held.body)
        return [held if crosses else ir.If(self.word(), [held], [])]

    def wait_in_slot(self) -> Body:
        """Lanes that skip a branch keep a vector in its slot. For the others it is dead while whole waves spill."""
        vector = self.vector()
        held = ir.HoldScalars(self.integer(), [16] * self.random.randint(8, 20), [ir.Clobber("s", 36, 95)])
        arm: Body = [held, ir.Define(vector, self.word())]
        clobber = ir.Clobber("v", 0, self.tree.vgprs - 9)
        body: Body = [
            ir.Define(vector, self.word()),
            ir.If(self.word(), [*arm, clobber], []),
            clobber,
            ir.Pin(vector),
        ]
        return body + [ir.Extract(self.integer(), vector, 0)]

    def whole_wave_call(self) -> Body:
        """Its locals lie so far apart that they need base registers."""
        r = self.random
        shapes = [(r.randint(1400, 1600), 4), (r.randint(730, 760), 64), (r.randint(700, 729), 4)]
        locals_ = [
            ir.Local(f"far{n}", length, alignment, False) for n, (length, alignment) in enumerate(shapes)
        ]
        starts = [(local.name, local.length - r.randint(200, 250)) for local in locals_]
        places = [ir.Place(name, start + n) for name, start in starts for n in range(2)]
        return [ir.WholeWaveCall(self.integer(), self.integer(), locals_, places)]

    def statements(self, least: int, most: int) -> Body:
        self.depth += 1
        body: Body = []
        for _ in range(self.random.randint(least, most)):
            self.budget -= 1
            body += self.random.choice(self.kinds)() if self.budget > 0 and self.depth < 4 else self.load()
        self.depth -= 1
        return body

    def generate(self) -> ir.Tree:
        body = self.tree.body = [ir.Store("x0", self.written[0])]
        for _ in range(self.random.randint(2, 4)):
            self.budget = self.random.choice([2, 4, 8])
            body += self.random.choice(self.outermost)() + self.statements(0, 2)
        body += [ir.Output(name, n) for n, name in enumerate(ir.INTEGERS)]
        return self.tree
