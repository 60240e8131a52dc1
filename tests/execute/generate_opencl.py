"""Generates OpenCL kernels that are also C, so that the host can say what is right."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

PRELUDE = """\
#ifndef LANE
#define LANE __builtin_amdgcn_workitem_id_x()
#define SCALAR(x) (uint)__builtin_amdgcn_readfirstlane(x)
#define PIN(file, x) __asm volatile("" : "+" #file(x))
#endif
#define CALLED __attribute__((noinline)) static
struct box { uint v[20]; };
CALLED struct box turn(struct box b, uint n) { b.v[n & 15] += b.v[19] + n; return b; }
CALLED void fill(uint *p, uint n, uint x) { while (n--) p[n] = x += 0x9e3779b9; }
CALLED uint sum(uint *p, uint n) { uint x = 0; while (n--) x = x * 31 + p[n]; return x; }"""
FLAGS = {
    "-mwavefrontsize64": 0.2,
    "-fno-strict-aliasing": 0.2,
    "-cl-std=CL2.0": 0.2,
    "-g": 0.1,
    "-mllvm -disable-promote-alloca-to-vector": 0.6,
    "-mllvm -amdgpu-sched-strategy=max-ilp": 0.15,
    "-mllvm -amdgpu-spill-sgpr-to-vgpr=0": 0.08,
    "-mllvm -global-isel -mllvm -global-isel-abort=0": 0.08,
}


@dataclass
class Array:
    name: str
    type: str
    length: int
    alignment: int = 0
    volatile: bool = False
    written: set[int] = field(default_factory=set)  # the elements that every path here has written

    @property
    def plain(self) -> bool:
        return self.type == "uint" and not self.volatile


class Generator:
    """Writes a kernel without undefined behaviour. Each seed leaves out some kinds of statement and favours others."""

    def __init__(self, seed: int) -> None:
        self.random = r = random.Random(seed)
        self.lines: list[str] = []
        self.arrays: list[Array] = []
        self.functions: list[str] = []
        self.names = self.depth = self.loops = self.budget = 0
        self.straight = r.random() < 0.35  # one basic block, where the schedulers trust alias information
        always: list[Callable[[], None]] = [self.scope, self.store, self.load, self.load, self.output]
        optional: list[Callable[[], None]] = [
            self.assign,
            self.choose,
            self.copy,
            self.misalignment,
            self.escape,
            self.store,
            self.compare,
        ]
        flow: list[Callable[[], None]] = (
            []
            if self.straight
            else [self.branch, self.branch, self.loop, self.fill, self.call, self.leave, self.arms]
        )
        self.kinds = (
            always + [kind for kind in optional if r.random() < 0.35] + [k for k in flow if r.random() < 0.7]
        )
        self.kinds += [self.pressure] * r.choice([0, 0, 2])
        self.types = r.choice(
            [["uint"], ["uint"], ["uchar", "ushort", "uint", "uint", "ulong", "uint2", "uint4"]]
        )
        self.lengths = r.choice(
            [
                [64, 128, 256],
                [4, 8, 16],
                [2, 4, 16, 64, 128, 256, 512, 1024],
                [1, 2, 3, 5, 8, 13, 17, 33, 40, 64, 100, 130, 256, 700, 1100],
            ]
        )

    def emit(self, line: str) -> None:
        self.lines.append("  " * self.depth + line)

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def variable(self) -> str:
        return f"x{self.random.randrange(4)}"

    def input(self) -> str:
        """`all` is the same in every lane, and `own` is not."""
        return f"{self.random.choice(['own', 'own', 'all'])}[{self.random.randrange(64)}]"

    def value(self) -> str:
        r, a, b = self.random, self.variable(), self.variable()
        return r.choice(
            [
                a,
                self.input(),
                self.input(),
                f"{r.randrange(1, 2000)}u",
                f"({a} + {self.input()})",
                f"({a} ^ {b} >> {r.randrange(1, 20)})",
            ]
        )

    def condition(self) -> str:
        return self.random.choice(
            ["i", "j", f"{self.input()} & 4", f"{self.variable()} & 16", f"{self.value()} < {self.input()}"]
        )

    def position(self, array: Array) -> int:
        """Favours the places where other objects are likely to begin."""
        r, n = self.random, array.length
        return min(
            n - 1,
            r.choice([0, 0, n // 2, n // 2, n // 4, n - 1, r.randrange(n), 1 << r.randrange(n.bit_length())]),
        )

    def index(self, start: int, count: int) -> str:
        if count == 1:
            return str(start)
        varying = (
            self.random.choice("ij")
            if self.random.random() < 1.5 / count
            else f"({self.random.choice([self.input(), self.variable()])} & {(1 << count.bit_length() - 1) - 1})"
        )
        return f"{start} + {varying}" if start else varying

    def window(self, array: Array) -> tuple[int, int]:
        """The start and length of a run of written elements."""
        start = end = self.random.choice(sorted(array.written))
        while end in array.written:
            end += 1
        return start, end - start

    def element(self, array: Array) -> str:
        if array.type in ("uint2", "uint4"):
            return f"({array.type}){{{', '.join(self.value() for _ in range(int(array.type[4])))}}}"
        return f"(ulong){self.value()} << 32 | {self.value()}" if array.type == "ulong" else self.value()

    @staticmethod
    def folded(type_: str, text: str) -> str:
        return (
            {
                "ulong": "(uint)({0} >> 32) - (uint){0}",
                "uint2": "{0}.x - {0}.y",
                "uint4": "({0}.x - {0}.y ^ {0}.z + {0}.w)",
            }
            .get(type_, "{0}")
            .format(text)
        )

    def use(self, text: str) -> None:
        x = self.variable()
        self.emit(self.random.choice([f"{x} += {text};", f"{x} ^= {text};", f"{x} = {x} * 33 + ({text});"]))

    def store(self, array: Array | None = None) -> None:
        target = array or self.random.choice(self.arrays[-3:])
        if not array and self.random.random() < 0.5:
            start = self.random.choice([0, 0, self.position(target)])
            self.emit(f"{target.name}[{self.index(start, target.length - start)}] = {self.element(target)};")
            return
        start = self.position(target)
        for n in range(start, min(target.length, start + self.random.choice([1, 2, 2, 4]))):
            self.emit(f"{target.name}[{n}] = {self.element(target)};")
            target.written.add(n)

    def load(self, array: Array | None = None) -> None:
        array = array or self.random.choice(self.arrays)
        start, count = self.window(array)
        self.use(
            self.folded(
                array.type, f"{array.name}[{self.index(start, self.random.choice([1, count, count]))}]"
            )
        )

    def last_loads(self, array: Array) -> None:
        """Loads at constant places that no store can be forwarded to. Nothing needs them soon, so they may sink."""
        self.emit(f"{array.name}[{self.index(0, array.length)}] = {self.element(array)};")
        for n in self.random.sample(sorted(array.written), min(3, len(array.written))):
            self.emit(f"late ^= {self.folded(array.type, f'{array.name}[{n}]')};")

    def assign(self) -> None:
        self.use(self.value())

    def output(self) -> None:
        self.emit(f"out[{self.random.randrange(4, 64)}] {self.random.choice(['=', '^='])} {self.variable()};")

    def choose(self) -> None:
        """A pointer that may be into either of two objects."""
        a = self.random.choice(self.arrays)
        b = self.random.choice([other for other in self.arrays if other.type == a.type])
        place = f"(*({self.condition()} ? &{a.name}[{self.window(a)[0]}] : &{b.name}[{self.window(b)[0]}]))"
        if self.random.random() < 0.5:
            self.emit(f"{place} = {self.element(a)};")
        else:
            self.use(self.folded(a.type, place))

    def copy(self) -> None:
        a, b = self.random.choice(self.arrays), self.random.choice(self.arrays)
        if a is not b and a.type == b.type and not a.volatile and not b.volatile:
            (start, count), to = self.window(a), self.position(b)
            count = min(count, b.length - to, 24)
            self.emit(f"__builtin_memcpy({b.name} + {to}, {a.name} + {start}, {count} * sizeof *{a.name});")
            b.written.update(range(to, to + count))

    def misalignment(self) -> None:
        if (array := self.random.choice(self.arrays)).alignment:
            self.emit(f"{{ volatile uint at = (uint)(size_t){array.name}; x0 += at % {array.alignment}; }}")

    def compare(self) -> None:
        """Stores and compares the addresses of two live objects, or of one."""
        a, b = (self.random.choice(self.arrays).name for _ in range(2))
        self.emit(f"{{ volatile size_t first = (size_t){a}, second = (size_t){b}; x0 += first == second; }}")

    def arms(self) -> None:
        """Two arrays of one scope, of which no path uses both."""
        arrays = [Array(self.name("a"), "uint", self.random.choice(self.lengths)) for _ in range(2)]
        self.emit("uint " + ", ".join(f"{array.name}[{array.length}]" for array in arrays) + ";")
        for head, array in zip([f"if ({self.condition()})", "else"], arrays):
            self.emit(head + " {")
            self.depth += 1
            self.store(array)
            self.last_loads(array)
            self.depth -= 1
            self.emit("}")

    def fill(self) -> None:
        array = self.random.choice(self.arrays[-3:])
        start = self.random.choice([0, self.position(array)])
        count = min(array.length - start, 16 if self.loops else self.random.choice([16, 64, 256]))
        if array.plain and self.random.random() < 0.4:
            self.emit(f"fill({array.name} + {start}, {count}, {self.value()});")
        else:
            self.emit(
                f'_Pragma("unroll {self.random.choice([1, 1, 4])}") for (uint n = 0; n < {count}; n++) '
                f"{array.name}[{start} + n] = {self.variable()} + n * 77;"
            )
        array.written.update(range(start, start + count))

    def escape(self) -> None:
        """An access through a pointer that the compiler cannot follow."""
        array, name = self.random.choice(self.arrays), self.name("p")
        self.emit(
            f"{'volatile ' * array.volatile}{array.type} *volatile {name} = &{array.name}[{self.window(array)[0]}];"
        )
        self.statements(self.random.randint(0, 2))
        self.use(self.folded(array.type, f"(*{name})"))

    def call(self) -> None:
        if self.random.random() < 0.15:
            self.use(
                f"turn((struct box){{{{{self.value()}, [19] = {self.value()}}}}}, {self.value()}).v[{self.index(0, 16)}]"
            )
        elif (array := self.random.choice(self.arrays)).plain:
            start, count = self.window(array)
            if self.functions and self.loops < 2 and self.random.random() < 0.7:
                self.use(f"{self.random.choice(self.functions)}(out, own, all, i, j, {array.name} + {start})")
            else:
                self.use(f"sum({array.name} + {start}, {min(count, 32)})")

    def leave(self) -> None:
        if self.loops:
            self.emit(f"if ({self.condition()}) {self.random.choice(['break', 'continue'])};")

    def block(self, head: str) -> None:
        """Statements that may not run, so that what they write does not count as written."""
        before = [set(array.written) for array in self.arrays]
        self.emit(head + " {")
        self.depth += 1
        self.statements(self.random.randint(1, 4))
        self.depth -= 1
        self.emit("}")
        for array, written in zip(self.arrays, before):
            array.written = written

    def branch(self) -> None:
        self.block(f"if ({self.condition()})")
        if self.random.random() < 0.5:
            self.block("else")

    def loop(self) -> None:
        if self.loops < 2:
            n = self.name("n")
            self.loops += 1
            self.block(f"for (uint {n} = {self.input()} % 4; {n} < 4; {n}++)")
            self.loops -= 1

    def pressure(self) -> None:
        """Many values, some wide, that stay live across other statements."""
        r = self.random
        scalar, types = r.random() < 0.35, r.choice(
            [["uint"], ["uint", "uint2", "uint4"], ["uint2", "uint4"]]
        )
        values = [
            (self.name("t"), r.choice(types)) for _ in range(r.randint(8, 24 if "uint4" in types else 56))
        ]
        self.budget -= 4
        self.emit("{")
        self.depth += 1
        for name, type_ in values:
            if scalar:
                text = ", ".join(
                    f"SCALAR(all[{r.randrange(8)}]) + {r.randrange(999)}" for _ in range(int(type_[4:] or 1))
                )
            else:
                text = f"*(global const {type_} *)(own + {4 * r.randrange(64)})"
            self.emit(f"{type_} {name} = {{{text}}}; PIN({'s' if scalar else 'v'}, {name});")
        self.statements(r.randint(0, 2) if self.arrays else 0)
        for _ in range(r.randint(1, 2)):
            for name, type_ in r.sample(values, len(values)):
                pin = f"PIN({'s' if scalar else 'v'}, {name}); " * (r.random() < 0.3)
                self.emit(f"{pin}x1 = (x1 >> 3 | x1 << 29) + ({self.folded(type_, name)});")
        self.depth -= 1
        self.emit("}")

    def scope(self) -> None:
        r, outer = self.random, len(self.arrays)
        self.emit("{")
        self.depth += 1
        for _ in range(r.choice([1, 1, 2, 2, 3])):
            type_ = r.choice(self.types)
            array = Array(
                self.name("a"),
                type_,
                min(r.choice(self.lengths), 1100 if type_ == "uint" else 256),
                r.choice([0, 0, 0, 0, 0, 16, 32, 64, 256]),
                r.random() < 0.08,
            )
            text = f"{'volatile ' * array.volatile}{type_} {array.name}[{array.length}]"
            text += f" __attribute__((aligned({array.alignment})))" if array.alignment else ""
            self.arrays.append(array)
            if array.length <= 40 and r.random() < 0.3:
                self.emit(f"{text} = {{{self.element(array)}}};")
                array.written.update(range(array.length))
            else:
                self.emit(text + ";")
                for _ in range(r.randint(1, 3)):
                    self.store(array)
        self.statements(r.randint(0, 2 if self.straight else 5))
        for array in self.arrays[outer:]:
            endings: list[Callable[[Array], None]] = [self.load, self.last_loads]
            r.choice(endings)(array)
        del self.arrays[outer:]
        self.depth -= 1
        self.emit("}")

    def statements(self, count: int) -> None:
        for _ in range(count):
            self.budget -= 1
            simple: list[Callable[[], None]] = [self.store, self.load]
            self.random.choice(self.kinds if self.budget > 0 and self.depth < 6 else simple)()

    def body(self, scopes: int) -> None:
        self.emit("uint x0 = own[0], x1 = own[1], x2 = all[2], x3 = 3, late = 0;")
        for _ in range(scopes):
            self.budget = self.random.choice([4, 8, 16])
            self.scope()
            if self.pressure in self.kinds and self.random.random() < 0.5:
                self.pressure()

    def kernel(self) -> str:
        r = self.random
        flags = [r.choice(["-O1", "-O2", "-O2", "-O2", "-O3", "-Os"])]
        flags += [flag for flag, chance in FLAGS.items() if r.random() < chance]
        self.lines = ["// flags: " + " ".join(flags), PRELUDE]
        for _ in range(r.randint(0, 2) if self.call in self.kinds else 0):
            name = self.name("f")
            self.lines.append(
                f"{r.choice(['CALLED', 'CALLED', 'static'])} uint {name}(global int *out, "
                "global const uint *own, global const uint *all, int i, int j, uint *p) {"
            )
            self.depth, self.arrays = 1, [Array("p", "uint", 1, written={0})]
            self.body(r.randint(1, 2))
            self.lines += ["  return x0 + x1 * 3 + x2 * 5 + x3 * 7 + late;", "}"]
            self.functions.append(name)
        if self.pressure in self.kinds:
            self.lines.append(
                f"__attribute__((amdgpu_num_vgpr({r.choice([24, 32, 40, 64])}), "
                f"amdgpu_num_sgpr({r.choice([48, 64, 96])})))"
            )
        self.lines += [
            "kernel void k(global int *out, global const int *in, int i, int j) {",
            "  global const uint *all = (global const uint *)in, *own = all + 256 * LANE;",
            "  out += 64 * LANE;",
        ]
        self.depth, self.arrays = 1, []
        self.body(r.randint(2, 4))
        return "\n".join(
            [*self.lines, "  out[0] = x0, out[1] = x1, out[2] = x2, out[3] = x3 + late;", "}", ""]
        )
