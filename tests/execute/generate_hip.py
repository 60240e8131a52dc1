"""Seeded HIP programs of several kernels that share functions, tables, variables and function pointers.

Each is also a host program, which launches its kernels in order and writes what each gave.
"""

import random
from typing import NamedTuple

PRELUDE = """\
typedef unsigned word;
typedef word (*function)(word);
#ifdef __HIP__
#define DEVICE __attribute__((device))
#define CONSTANT __attribute__((constant))
#define KERNEL extern "C" __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
#else
#define DEVICE
#define CONSTANT
#define KERNEL
#endif
template <int N> DEVICE word templated = N;
"""
HOST = """\
#ifndef __HIP__
extern "C" long write(int, const void *, unsigned long);
int main() {{
  word out[{count}];
  {launches}
  return write(1, out, sizeof out) != sizeof out;
}}
#endif
"""
NOINLINE, ALWAYS = "__attribute__((noinline))", "inline __attribute__((always_inline))"


class Program(NamedTuple):
    source: str
    launches: list[tuple[str, int]]  # a kernel, and its argument after `out`


class Generator:
    def __init__(self, seed: int, optimised: bool) -> None:
        self.optimised = optimised
        self.random = random.Random(seed)
        self.lines = [PRELUDE]
        self.variables = ["templated<3>"]  # expressions that can be assigned, in which x may occur
        self.tables: list[str] = []
        self.functions: list[str] = []

    def number(self) -> str:
        return f"{self.random.getrandbits(self.random.choice([4, 32]))}u"

    def add_variable(self, name: str) -> None:
        storage, start = (
            self.random.choice(["", "static", "inline", "__attribute__((weak))"]),
            self.number(),
        )
        declaration, use = self.random.choice(
            [
                (f"{storage} DEVICE word {name} = {start};", name),
                (f"{storage} DEVICE word {name}[4];", f"{name}[x & 3]"),
                (f"inline DEVICE word &{name}() {{ static word n = {start}; return n; }}", f"{name}()"),
                (f"static DEVICE word {name}, *const {name}_at = &{name};", f"(*{name}_at)"),
                (f"static DEVICE word {name}[2]; DEVICE word *{name}_at = {name} + 1;", f"(*{name}_at)"),
            ]
        )
        self.lines.append(declaration)
        self.variables.append(use)

    def add_table(self, name: str) -> None:
        storage = self.random.choice(["CONSTANT", "static DEVICE const", "constexpr"])
        self.lines.append(f"{storage} word {name}[] = {{{', '.join(self.number() for _ in range(8))}}};")
        self.tables += [name, f'"{self.random.getrandbits(32):08x}"']

    def statement(self) -> str:
        choice = self.random.choice
        variable, table = choice(self.variables), choice(self.tables)
        statements = [
            f"x = (x ^ x >> 7) * 5 + {self.number()};",
            f"x += {table}[x >> 3 & 7];",
            f"x ^= {variable};",
            f"{variable} += x;",
        ]
        if self.functions:
            callee = choice(self.functions)
            statements += [f"x = {callee}(x);", f"if (x & 4) x = {callee}(x + 1);"]
            if self.optimised:  # otherwise it stays a pointer, and nearly all kernels stay in one unit
                statements.append(f"{{ function f = {callee}; x = f(x); }}")
        return choice(statements)

    def body(self) -> str:
        return " ".join(self.statement() for _ in range(self.random.randint(2, 6)))

    def add_function(self, name: str) -> None:
        kind = self.random.choice(["", "static", "inline", NOINLINE, f"static {NOINLINE}", ALWAYS])
        self.lines.append(f"{kind} DEVICE word {name}(word x) {{ {self.body()} return x; }}")
        self.functions.append(name)

    def pointer_statements(self) -> list[str]:
        """For two kernels, of which one sets pointers and the other calls through and compares them."""
        a, b, c = self.random.sample(self.functions, 3)
        self.lines.append(
            f"DEVICE function chosen = {a}; static DEVICE const function both[] = {{{b}, {c}}};"
        )
        return ["chosen = both[x & 1];", f"x = chosen(x); x += chosen == {b};"]

    def address_statements(self) -> list[str]:
        """For two kernels, of which one keeps a constant's address and the other compares it."""
        self.lines.append("static DEVICE const word mark[] = {1, 2}; DEVICE const word *kept;")
        return ["kept = mark;", "x += kept == mark;"]

    def program(self) -> Program:
        for n in range(self.random.randint(2, 5)):
            self.add_variable(f"v{n}")
        for n in range(2):
            self.add_table(f"t{n}")
        for n in range(self.random.randint(3, 6)):
            self.add_function(f"f{n}")
        endings = self.pointer_statements() + self.address_statements() + [""] * self.random.randint(0, 2)
        for n, ending in enumerate(endings):
            self.lines.append(f"KERNEL void k{n}(word *out, word x) {{ {self.body()} {ending} *out = x; }}")
        order = [n for _ in range(3) for n in self.random.sample(range(len(endings)), len(endings))]
        launches = [(f"k{n}", self.random.getrandbits(32)) for n in order]
        calls = " ".join(f"{name}(out + {n}, {x}u);" for n, (name, x) in enumerate(launches))
        return Program("\n".join([*self.lines, HOST.format(count=len(launches), launches=calls)]), launches)
