"""The programs that generate_ir.py makes, evaluate_ir.py runs and print_ir.py writes as LLVM IR.

A variable's first letter is its type: x is an integer, p a private pointer, and w a vector of integers.
"""

from dataclasses import dataclass, field

INTEGERS, POINTERS = ["x0", "x1", "x2", "x3"], ["p0", "p1", "p2"]
OWN_INPUTS, OWN_OUTPUTS = 256, 64  # words for each lane


@dataclass(frozen=True)
class Word:
    """Of the input: the lane's own, or one that all lanes share."""

    index: int
    own: bool


Value = int | str | Word  # a name is an integer variable, i or j


@dataclass(frozen=True)
class Local:
    name: str
    length: int  # in words
    alignment: int
    marked: bool  # dead until its lifetime.start


@dataclass(frozen=True)
class Place:
    """&base[offset + (index & mask)], where base is a local or a pointer variable."""

    base: str
    offset: int = 0
    index: Value = 0
    mask: int = 0


@dataclass(eq=False)
class Statement:
    """Statements differ by identity, so that a set can hold those to leave out."""


@dataclass(eq=False)
class Marker(Statement):
    local: str
    start: bool


@dataclass(eq=False)
class Mix(Statement):
    """variable = 33 * variable ^ value"""

    variable: str
    value: Value


@dataclass(eq=False)
class Point(Statement):
    """pointer = place, if the condition is odd."""

    pointer: str
    place: Place
    condition: Value = 1


@dataclass(eq=False)
class Access(Statement):
    """`how` is plain, volatile, flat, call (integers only) or integer (a pointer that memory holds as one)."""

    variable: str
    place: Place
    how: str = "plain"


class Store(Access):
    pass


class Load(Access):
    """An integer is mixed into its variable. Other types replace it."""


@dataclass(eq=False)
class UnusedLoad(Statement):
    """A load that instruction selection removes."""

    variable: str
    place: Place


@dataclass(eq=False)
class Compare(Statement):
    """Mixes in whether two addresses are equal."""

    variable: str
    places: tuple[Place, Place]


@dataclass(eq=False)
class Output(Statement):
    variable: str
    index: int


@dataclass(eq=False)
class Define(Statement):
    """Element n of the vector becomes value + n."""

    vector: str
    value: Value


@dataclass(eq=False)
class Insert(Statement):
    vector: str
    element: int
    value: Value


@dataclass(eq=False)
class Extract(Statement):
    """Mixes an element into the variable."""

    variable: str
    vector: str
    element: int


@dataclass(eq=False)
class Pin(Statement):
    """Needs the whole vector in registers."""

    vector: str


@dataclass(eq=False)
class Clobber(Statement):
    """Forces spills of what lives in the registers first to last of a file, v or s."""

    file: str
    first: int
    last: int


@dataclass(eq=False)
class Neighbour(Statement):
    """Mixes in the source of lane `lane ^ distance`. That is a helper's in a pixel shader, and 0 if it is inactive."""

    variable: str
    source: str
    distance: int


@dataclass(eq=False)
class HoldScalars(Statement):
    """Keeps tuples of SGPRs live across the body, and then mixes one element of each into the variable."""

    variable: str
    widths: list[int]
    body: list[Statement]


@dataclass(eq=False)
class WholeWaveCall(Statement):
    """A whole-wave function stores the source to each place, and loads it from the first. That is mixed in."""

    variable: str
    source: str
    locals: list[Local]
    places: list[Place]


@dataclass(eq=False)
class If(Statement):
    condition: Value  # holds if odd
    then: list[Statement]
    otherwise: list[Statement]


@dataclass(eq=False)
class Loop(Statement):
    """Runs 2 + (rounds & 1) times. Where `skip` is odd it is entered at its second half, which is irreducible."""

    rounds: Value
    skip: Value
    first: list[Statement]
    second: list[Statement]


@dataclass
class Tree:
    form: str  # kernel; called, a function that a kernel calls; or a PAL shader, ps or cs
    vgprs: int
    flags: list[str]
    vectors: dict[str, int]  # their widths
    locals: list[Local] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)

    @property
    def shader(self) -> bool:
        return self.form in ("ps", "cs")

    @property
    def pixel(self) -> bool:
        return self.form == "ps"
