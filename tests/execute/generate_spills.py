"""Generates small OpenCL kernels that spill VGPRs, and give each of the tuner's options something to change.

They are also C. Each depends on its seed alone, and calls nothing, so any number can share a module.
"""

import random
from collections.abc import Callable

# On gfx90a, LLVM doubles the limit.
PRELUDE = """\
#ifndef LANE
#define LANE __builtin_amdgcn_workitem_id_x()
#endif
#ifdef __gfx90a__
#define VGPRS(n) amdgpu_num_vgpr(n / 2)
#else
#define VGPRS(n) amdgpu_num_vgpr(n)
#endif
"""
PARTS = {"uint": [""], "ulong": [""], "uint2": [".x", ".y"], "uint4": [".x", ".y", ".z", ".w"]}
WORDS_OF = {"uint": 1, "ulong": 2, "uint2": 2, "uint4": 4}
Statement = Callable[[], None]


def name_of(seed: int) -> str:
    return f"k{seed}"


def module(seeds: list[int]) -> str:
    return PRELUDE + "".join(Generator(seed).kernel() for seed in seeds)


class Generator:
    """A lane has 256 words of `out`: 64 that statements use, 64 for the last values, and then 16-bit ones."""

    def __init__(self, seed: int) -> None:
        self.name, self.random = name_of(seed), random.Random(seed)
        self.lines: list[str] = []
        self.depth = 1
        self.variables: dict[str, str] = {}  # the type of each
        self.invariants: list[str] = []
        self.counters: list[str] = []  # of the loops around this place; each is below 4
        # They recur, and no instruction holds them without a literal or a register.
        self.constants = [f"{self.random.getrandbits(32) | 1:#x}u" for _ in range(3)]

    def emit(self, line: str) -> None:
        self.lines.append("  " * self.depth + line)

    def word(self) -> str:
        """32 bits of a variable."""
        name, type_ = self.random.choice(list(self.variables.items()))
        if type_ == "ulong":
            return self.random.choice([f"(uint){name}", f"(uint)({name} >> 32)"])
        return name + self.random.choice(PARTS[type_])

    def invariant(self) -> str:
        r = self.random
        a, b, constant = *r.sample(self.invariants, 2), r.choice(self.constants)
        return r.choice(
            [a, f"({a} ^ {b})", f"({a} + {constant})", f"({a} >> {r.randint(1, 9)})", f"{a} * {b}"]
        )

    def index(self) -> str:
        """Below 56."""
        r = self.random
        if self.counters and r.random() < 0.75:
            return f"{r.choice(self.counters)} * {r.choice([1, 2, 3, 4, 7, 12])} + {r.randrange(16)}"
        return r.choice([str(r.randrange(56)), f"i + {r.randrange(48)}", f"({self.word()} & 31)"])

    def value(self) -> str:
        r, a = self.random, self.word()
        return r.choice(
            [
                f"({a} ^ {self.invariant()})",
                f"({a} + {self.invariant()})",
                f"({a} >> {r.randint(1, 15)})",
                f"{a} * {r.choice(self.constants)}",
                f"({self.condition()} ? {a} : {r.choice(self.constants)})",
            ]
        )

    def condition(self) -> str:
        r = self.random
        divergent = [
            f"{self.word()} & {1 << r.randrange(4, 20)}",
            f"{self.word()} < {r.choice(self.invariants)}",
        ]
        return r.choice(divergent * 2 + [r.choice("ij")])

    def use(self, text: str) -> None:
        """Updates a variable. One that `text` reads could cancel out, so it is multiplied first."""
        r = self.random
        name, type_ = r.choice(list(self.variables.items()))
        if type_ == "ulong":
            self.emit(f"{name} += (ulong)({text}) * {r.choice(self.constants + self.invariants[:2])};")
        elif (word := name + r.choice(PARTS[type_])) in text:
            self.emit(f"{word} = {word} * 33 + ({text});")
        else:
            self.emit(f"{word} {r.choice('+-^')}= {text};")

    def compute(self) -> None:
        self.use(self.value())

    def loads(self) -> None:
        r = self.random
        self.emit(f"{{ global const uint *p = {r.choice(['own', 'own', 'all', 'out'])} + ({self.index()});")
        for n in r.sample(range(4), r.randint(2, 4)):
            self.use(f"p[{n}]")
        self.emit("}")

    def stores(self) -> None:
        index = self.index()
        for n in range(self.random.randint(2, 3)):
            self.emit(f"(out + ({index}))[{n}] {self.random.choice(['=', '=', '^='])} {self.word()};")

    def halves(self) -> None:
        """The same on neighbouring 16-bit values, which the SLP vectoriser packs."""
        r = self.random
        to, source, verb = 256 + 2 * r.randrange(8), 2 * r.randrange(32), r.choice("+-*")
        self.emit("{")
        self.emit(f"  global const ushort *h = (global const ushort *)(own + ({self.index()})) + {source};")
        self.emit(f"  ushort a = (uint)h[0] {verb} h[2], b = (uint)h[1] {verb} h[3];")
        self.emit(f"  ((global ushort *)out)[{to}] += a, ((global ushort *)out)[{to + 1}] += b;")
        self.emit("}")

    def array(self) -> None:
        """Unless it is volatile it becomes a vector, and a wide one would not fit the limit on VGPRs."""
        r = self.random
        length = r.choice([2, 4, 4, 8])
        values = ", ".join(self.word() for _ in range(r.randint(1, 2)))
        self.emit(f"{{ {'volatile ' * (length > 4 or r.random() < 0.5)}uint a[{length}] = {{{values}}};")
        self.emit(f"  a[{self.word()} >> 7 & {length - 1}] += {self.invariant()};")
        self.use(f"a[{self.word()} >> 3 & {length - 1}] - a[0]")
        self.emit("}")

    def table(self) -> None:
        """A loop that exceeds the usual threshold of unrolling. LLVM raises that for a private array."""
        r = self.random
        length, a, b = r.choice([22, 24, 28]), self.word(), self.invariant()
        self.emit(f"{{ uint t[40], y = {a}, z = {b};")
        self.emit(f"  for (int n = 0; n < {length}; n++) {{")
        self.emit(f"    y += own[n + {r.randrange(64)}], z ^= y >> {r.randint(1, 9)};")
        self.emit(f"    y = (y << 3) + (z ^ {r.choice(self.invariants)}), t[n] = (y ^ z) + n;")
        self.emit("  }")
        self.use(f"t[{self.word()} >> 5 & 15] + t[{length - 2} + i]")
        self.emit("}")

    def block(self, head: str, statements: list[Statement]) -> None:
        self.emit(head + " {")
        self.depth += 1
        for statement in self.random.sample(statements, len(statements)):
            statement()
        self.depth -= 1
        self.emit("}")

    def simple(self, count: int) -> list[Statement]:
        return self.random.choices([self.compute, self.loads, self.stores], [4, 1, 1], k=count)

    def branch(self) -> None:
        self.block(f"if ({self.condition()})", [self.random.choice([self.loads, self.stores]), self.compute])
        if self.random.random() < 0.4:
            self.block("else", self.simple(1))

    def leave(self) -> None:
        self.emit(f"if ({self.word()} >> 9 < 0x180000) {self.random.choice(['break', 'continue'])};")

    def loop(self, bound: str, statements: list[Statement]) -> None:
        n = f"n{len(self.counters)}"
        self.counters.append(n)
        self.block(f"for ({self.random.choice(['int', 'uint'])} {n} = 0; {n} < {bound}; {n}++)", statements)
        self.counters.pop()

    def short_loop(self) -> None:
        self.loop(self.random.choice("23"), [lambda: self.use(f"own[{self.index()}] + {self.word()}")])

    def main_loop(self, inner: list[Statement]) -> None:
        r = self.random
        statements = [self.loads, self.branch, *self.simple(r.randint(1, 2))]
        statements += [lambda: self.use(f"{self.word()} ^ {self.invariant()}")] * 2
        statements += [self.leave] * (r.random() < 0.3)
        self.emit('_Pragma("nounroll")')  # keeps the kernel small
        self.loop(r.choice(["i + 2", "j + 2", "1 + (own[200] & 1) + (own[201] & 1)"]), statements + inner)

    def declare(self, variable_words: int, invariant_words: int) -> None:
        r, at = self.random, 0
        types = r.choice([["uint"], ["uint", "uint", "ulong", "uint2"], list(PARTS)])
        while at < variable_words:
            name, type_ = f"x{len(self.variables)}", r.choice(types)
            words = [f"own[{at + n}]" for n in range(WORDS_OF[type_])]
            text = f"(ulong){words[1]} << 32 | {words[0]}" if type_ == "ulong" else f"{{{', '.join(words)}}}"
            self.emit(f"{type_} {name} = {text};")
            self.variables[name] = type_
            at += len(words)
        for n in range(invariant_words):
            self.invariants.append(f"c{n}")
            self.emit(f"uint c{n} = {r.choice(['own', 'own', 'all'])}[{at + n}];")

    def kernel(self) -> str:
        r = self.random
        limit, restrict = r.choice([12, 14, 16, 16, 20]), r.choice(["", "restrict "])
        self.lines = [
            f"__attribute__((VGPRS({limit})))",
            f"kernel void {self.name}(global int *{restrict}to, global const int *{restrict}in, int i, int j) {{",
            "  global const uint *all = (global const uint *)in, *own = all + 256 * LANE;",
            "  global uint *out = (global uint *)to + 256 * LANE;",
        ]
        self.declare(limit - r.randint(3, 6), r.randint(3, 5))
        extras: list[Statement] = [self.short_loop, self.halves] + [self.array] * (r.random() < 0.4)
        r.shuffle(extras)
        inside = r.randint(0, 1)
        outer = [lambda: self.main_loop(extras[:inside]), *extras[inside:], *self.simple(1)]
        outer += [self.table] * (r.random() < 0.4)
        for statement in r.sample(outer, len(outer)):
            statement()
        words = []
        for name, type_ in self.variables.items():
            words += [name, f"{name} >> 32"] if type_ == "ulong" else [name + part for part in PARTS[type_]]
        self.emit(", ".join(f"out[{64 + n}] = {word}" for n, word in enumerate(words)) + ";")
        return "\n".join([*self.lines, "}", ""])
