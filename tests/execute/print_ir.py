"""Writes a tree as LLVM IR in SSA form, so that its variables, pointers included, pass through PHIs."""

from collections import defaultdict

import ir_tree as ir

PRIVATE, GLOBAL, BUFFER = "ptr addrspace(5)", "ptr addrspace(1)", "ptr addrspace(8)"
PARAMETERS = f"{GLOBAL} %out, {GLOBAL} %in, i32 %i, i32 %j"
LANE = "  %lane = call i32 @llvm.amdgcn.workitem.id.x()"
ACCESSORS = f"""
define internal i32 @get({PRIVATE} %p) noinline norecurse {{
  %x = load i32, {PRIVATE} %p
  ret i32 %x
}}

define internal void @put(i32 %x, {PRIVATE} %p) noinline norecurse {{
  store i32 %x, {PRIVATE} %p
  ret void
}}"""


class Printer:
    def __init__(self, tree: ir.Tree, omitted: set[ir.Statement]) -> None:
        self.tree, self.omitted = tree, omitted
        self.lines: list[str] = []
        self.functions: list[str] = []
        self.names, self.block = 0, "entry"
        self.edges: dict[str, list[tuple[str, dict[str, str]]]] = defaultdict(list)  # each with its variables
        self.variables = {name: f"%{tree.locals[0].name}" for name in ir.POINTERS}  # their present SSA values
        self.variables |= {name: "zeroinitializer" for name in tree.vectors}

    def type(self, variable: str) -> str:
        if variable in self.tree.vectors:
            return f"<{self.tree.vectors[variable]} x i32>"
        return PRIVATE if variable in ir.POINTERS else "i32"

    def typed(self, variable: str) -> str:
        return f"{self.type(variable)} {self.variables[variable]}"

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def define(self, text: str) -> str:
        name = self.name("%t")
        self.emit(f"{name} = {text}")
        return name

    def value(self, value: ir.Value) -> str:
        if isinstance(value, ir.Word):
            address = self.define(
                f"getelementptr i32, {GLOBAL} {'%own' if value.own else '%in'}, i32 {value.index}"
            )
            return self.define(f"load i32, {GLOBAL} {address}")
        return self.variables.get(value, f"%{value}") if isinstance(value, str) else str(value)

    def odd(self, value: ir.Value) -> str:
        return self.define(f"trunc i32 {self.value(value)} to i1")

    def mix(self, variable: str, value: str) -> None:
        self.variables[variable] = self.define(
            f"xor i32 {self.define(f'mul {self.typed(variable)}, 33')}, {value}"
        )

    def pinned(self, file: str, type_: str, value: str) -> str:
        """The same value, in registers, where LLVM cannot see through it."""
        return self.define(f'call {type_} asm sideeffect "", "={file},0"({type_} {value})')

    def counting(self, file: str, width: int, start: str) -> str:
        vector, type_ = "poison", f"<{width} x i32>"
        for n in range(width):
            vector = self.define(
                f"insertelement {type_} {vector}, i32 {self.define(f'add i32 {start}, {n}')}, i32 {n}"
            )
        return self.pinned(file, type_, vector)

    def address(self, place: ir.Place) -> str:
        address = self.variables.get(place.base, f"%{place.base}")
        if place.mask:
            index = self.define(f"and i32 {self.value(place.index)}, {place.mask}")
            address = self.define(f"getelementptr i32, {PRIVATE} {address}, i32 {index}")
        return (
            self.define(f"getelementptr i32, {PRIVATE} {address}, i32 {place.offset}")
            if place.offset
            else address
        )

    def operand(self, access: ir.Access) -> str:
        address = f"{PRIVATE} {self.address(access.place)}"
        if access.how == "flat":  # pinned, or LLVM would infer the address space again
            return "ptr " + self.pinned("v", "ptr", self.define(f"addrspacecast {address} to ptr"))
        return address

    def store(self, access: ir.Access) -> None:
        address, value = self.operand(access), self.typed(access.variable)
        if access.how == "call":
            self.emit(f"call void @put({value}, {address})")
        elif access.how == "integer":
            self.emit(f"store volatile i32 {self.define(f'ptrtoint {value} to i32')}, {address}")
        else:
            self.emit(f"store {'volatile ' * (access.how == 'volatile')}{value}, {address}, align 4")

    def load(self, access: ir.Access) -> None:
        address, type_ = self.operand(access), self.type(access.variable)
        if access.how == "call":
            value = self.define(f"call i32 @get({address})")
        elif access.how == "integer":
            value = self.define(f"inttoptr i32 {self.define(f'load volatile i32, {address}')} to {PRIVATE}")
        else:
            value = self.define(f"load {'volatile ' * (access.how == 'volatile')}{type_}, {address}, align 4")
        if type_ == "i32":
            self.mix(access.variable, value)
        else:
            self.variables[access.variable] = value

    def output(self, variable: str, index: int) -> None:
        offset = self.define(f"add i32 %mine, {4 * index}")
        if self.tree.pixel:  # LLVM turns helper lanes off for a buffer store, but not for a global one
            self.emit(
                f"call void @llvm.amdgcn.raw.ptr.buffer.store({self.typed(variable)}, {BUFFER} %buffer, i32 {offset}, i32 0, i32 0)"
            )
        else:
            address = self.define(f"getelementptr i8, {GLOBAL} %out, i32 {offset}")
            self.emit(f"store {self.typed(variable)}, {GLOBAL} {address}, align 4")

    def neighbour(self, source: str, distance: int) -> str:
        value, order = self.variables[source], sum((n ^ distance) << 2 * n for n in range(4))
        if not self.tree.pixel:
            value = self.define(f"call i32 @llvm.amdgcn.set.inactive.i32(i32 {value}, i32 0)")
        value = self.define(
            f"call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 {value}, i32 {order}, i32 15, i32 15, i1 true)"
        )
        return self.define(
            f"call i32 @llvm.amdgcn.{'wqm' if self.tree.pixel else 'strict.wwm'}.i32(i32 {value})"
        )

    def jump(self, *labels: str, condition: str = "") -> None:
        self.emit(
            "br " + ", ".join([f"i1 {condition}"] * bool(condition) + [f"label %{label}" for label in labels])
        )
        for label in labels:
            self.edges[label].append((self.block, dict(self.variables)))

    def phi(self, label: str, variable: str) -> str:
        incoming = ", ".join(f"[ {values[variable]}, %{block} ]" for block, values in self.edges[label])
        return f"phi {self.type(variable)} {incoming}"

    def begin(self, label: str) -> None:
        """Begins a block whose edges are all known."""
        self.block = label
        self.lines.append(f"{label}:")
        for variable in self.variables:
            values = {values[variable] for _, values in self.edges[label]}
            self.variables[variable] = (
                values.pop() if len(values) == 1 else self.define(self.phi(label, variable))
            )

    def branch(self, statement: ir.If) -> None:
        then, otherwise, join = self.name("then"), self.name("else"), self.name("join")
        self.jump(then, otherwise, condition=self.odd(statement.condition))
        for label, body in (then, statement.then), (otherwise, statement.otherwise):
            self.begin(label)
            self.statements(body)
            self.jump(join)
        self.begin(join)

    def loop(self, statement: ir.Loop) -> None:
        head, middle, done, left = (
            self.name("head"),
            self.name("middle"),
            self.name("done"),
            self.name("left"),
        )
        self.variables[left] = self.define(
            f"or i32 {self.define(f'and i32 {self.value(statement.rounds)}, 1')}, 2"
        )
        if statement.skip:
            self.jump(middle, head, condition=self.odd(statement.skip))
        else:
            self.jump(head)
        self.block = head
        self.lines.append(f"{head}:")
        phis, at = {variable: self.name("%t") for variable in self.variables}, len(self.lines)
        self.variables = dict(phis)
        self.statements(statement.first)
        self.jump(middle)
        self.begin(middle)
        self.statements(statement.second)
        self.variables[left] = self.define(f"sub {self.typed(left)}, 1")
        self.jump(head, done, condition=self.define(f"icmp ne {self.typed(left)}, 0"))
        self.lines[at:at] = [f"  {name} = {self.phi(head, variable)}" for variable, name in phis.items()]
        del self.variables[left]
        self.begin(done)

    def hold_scalars(self, statement: ir.HoldScalars) -> None:
        j = self.define("call i32 @llvm.amdgcn.readfirstlane.i32(i32 %j)")
        held = [
            (f"<{width} x i32>", self.counting("s", width, self.define(f"add i32 {j}, {100 * n}")))
            for n, width in enumerate(statement.widths)
        ]
        self.statements(statement.body)
        for type_, value in held:
            self.mix(
                statement.variable,
                self.define(f"extractelement {type_} {self.pinned('s', type_, value)}, i32 0"),
            )

    def whole_wave_call(self, call: ir.WholeWaveCall) -> None:
        name, callee = self.name("@whole"), Printer(self.tree, set())
        callee.allocate(call.locals)
        for place in call.places:
            callee.emit(f"store volatile i32 %x, {PRIVATE} {callee.address(place)}")
        result = callee.define(f"load volatile i32, {PRIVATE} {callee.address(call.places[0])}")
        head = f"define internal amdgpu_gfx_whole_wave i32 {name}(i1 %active, i32 %x) noinline norecurse {{"
        self.functions += ["", head, *callee.lines, f"  ret i32 {result}", "}"]
        self.mix(
            call.variable,
            self.define(
                f"call i32 (ptr, ...) @llvm.amdgcn.call.whole.wave(ptr {name}, {self.typed(call.source)})"
            ),
        )

    def allocate(self, locals_: list[ir.Local]) -> None:
        for local in locals_:
            self.emit(f"%{local.name} = alloca [{local.length} x i32], align {local.alignment}, addrspace(5)")

    def statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Marker(local, start):
                self.emit(f"call void @llvm.lifetime.{'start' if start else 'end'}.p5({PRIVATE} %{local})")
            case ir.Mix(variable, value):
                self.mix(variable, self.value(value))
            case ir.Point(pointer, place, 1):
                self.variables[pointer] = self.address(place)
            case ir.Point(pointer, place, condition):
                choices = f"{PRIVATE} {self.address(place)}, {self.typed(pointer)}"
                self.variables[pointer] = self.define(f"select i1 {self.odd(condition)}, {choices}")
            case ir.Store():
                self.store(statement)
            case ir.Load():
                self.load(statement)
            case ir.UnusedLoad(variable, place):
                word = self.define(f"load i32, {PRIVATE} {self.address(place)}")
                self.mix(variable, self.define(f"call i32 @llvm.amdgcn.ubfe.i32(i32 {word}, i32 3, i32 0)"))
            case ir.Compare(variable, places):
                a, b = (self.pinned("v", PRIVATE, self.address(place)) for place in places)
                self.mix(
                    variable, self.define(f"zext i1 {self.define(f'icmp eq {PRIVATE} {a}, {b}')} to i32")
                )
            case ir.Output(variable, index):
                self.output(variable, index)
            case ir.Define(vector, value):
                self.variables[vector] = self.counting("v", self.tree.vectors[vector], self.value(value))
            case ir.Insert(vector, element, value):
                word = self.pinned("v", "i32", self.value(value))
                self.variables[vector] = self.define(
                    f"insertelement {self.typed(vector)}, i32 {word}, i32 {element}"
                )
            case ir.Extract(variable, vector, element):
                self.mix(variable, self.define(f"extractelement {self.typed(vector)}, i32 {element}"))
            case ir.Pin(vector):
                self.emit(f'call void asm sideeffect "", "v"({self.typed(vector)})')
            case ir.Clobber(file, first, last):
                registers = ",".join(f"~{{{file}{n}}}" for n in range(first, last + 1))
                self.emit(f'call void asm sideeffect "", "{registers}"()')
            case ir.Neighbour(variable, source, distance):
                self.mix(variable, self.neighbour(source, distance))
            case ir.HoldScalars():
                self.hold_scalars(statement)
            case ir.WholeWaveCall():
                self.whole_wave_call(statement)
            case ir.If():
                self.branch(statement)
            case ir.Loop():
                self.loop(statement)

    def statements(self, body: list[ir.Statement]) -> None:
        for statement in body:
            if statement not in self.omitted:
                self.statement(statement)

    def module(self) -> str:
        tree, kernel = self.tree, f"define amdgpu_kernel void @k({PARAMETERS}) #0 {{"
        self.lines = [f'target triple = "amdgcn-amd-{"amdpal" if tree.shader else "amdhsa"}"', ""]
        if tree.shader:
            scalars = f"i32 %table, {PARAMETERS}".replace(" %", " inreg %")
            self.lines += [
                f"define amdgpu_{tree.form} void @k({scalars}, i32 %lane) #0 {{",
                "entry:",
            ]
        elif tree.form == "called":
            self.lines += [kernel, LANE, f"  call void @body({PARAMETERS}, i32 %lane)", "  ret void", "}", ""]
            self.lines += [
                f"define internal void @body({PARAMETERS}, i32 %lane) noinline norecurse #0 {{",
                "entry:",
            ]
        else:
            self.lines += [kernel, "entry:", LANE]
        self.allocate(tree.locals)
        self.emit(f"%own = getelementptr [{ir.OWN_INPUTS} x i32], {GLOBAL} %in, i32 %lane")
        if tree.pixel:
            self.emit(
                f"%buffer = call {BUFFER} @llvm.amdgcn.make.buffer.rsrc({GLOBAL} %out, i16 0, i64 -1, i32 0)"
            )
        self.emit(f"%mine = mul i32 %lane, {4 * ir.OWN_OUTPUTS}")
        self.variables |= {name: self.value(ir.Word(n, True)) for n, name in enumerate(ir.INTEGERS)}
        self.statements(tree.body)
        self.lines += ["  ret void", "}", *self.functions]
        if any("@get(" in line or "@put(" in line for line in self.lines):
            self.lines.append(ACCESSORS)
        return "\n".join([*self.lines, "", f'attributes #0 = {{ "amdgpu-num-vgpr"="{tree.vgprs}" }}', ""])
