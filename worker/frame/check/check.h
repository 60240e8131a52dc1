/* The checker: is one function a sound rewrite of another?
 *
 * It takes no hints and shares no code with the passes. A rewrite is sound if all of this holds:
 *
 * 1. Blocks and edges are the same. So are the instructions and their order, but for debug instructions,
 *    lifetime markers, what sets a base register, and *moves*: saves and restores of spill slots, and
 *    accesses to new lane VGPRs.
 * 2. On every path, each restore and lane read yields the value that it yielded before. Where only one side
 *    writes a register, it gets the value that it had, or is not read. An undefined value may be anything.
 *    A lane misses the saves that run while it is off, and a restore marked as a last use leaves nothing.
 * 3. Bytes that a whole-wave spill touches are shared with no per-lane spill, and no slot shares with a
 *    local: a slot that is dead along the CFG may still hold data for waiting lanes.
 * 4. A lane VGPR is touched by nothing else. A virtual one is defined before it is written, and is marked
 *    whole-wave. A physical one is reserved, and preserved by every call.
 * 5. A rewrite that settles the callee saves gives each callee-saved SGPR, and the return address, its entry
 *    value at every return and tail call. To that end, a whole-wave function may copy its caller's exec from
 *    and to an SGPR that is free and not callee-saved.
 * 6. Each other object has one place, inside one object, with its size, alignment and stack ID. Two that
 *    overlap are never in use together, nor exist together if the function stores or compares both
 *    addresses. Nothing shares if a call returns twice. Fixed and pinned objects stay as they are.
 * 7. Memory operands claim nothing new, and none that may reach shared bytes claims them distinct. That
 *    of a spill names its slot, if it did before.
 *
 * At stage `copies` the blocks, the edges and the frame stay as they are, and two other rules hold:
 *
 * 8. The instructions and their order are the same, but for plain copies, IMPLICIT_DEFs and constant moves
 *    to virtual registers. On every path each reads, half by half, the values that it read before. A copy to
 *    a physical register may become a move of the same constant. An undefined value may be anything.
 * 9. Each operand keeps its width, bank, alignment and exclusions. Operands that were the same still are.
 *    No definition comes to overlap another, nor an early-clobber one what its instruction reads.
 *
 * Objects may be given offsets, and accesses may reach them through base registers:
 *
 * 10. A newly placed object is aligned, overlaps no other, and lies above what was in its space already: the
 *     fixed objects or the local block. A fixed one needs no more alignment than the stack pointer has.
 * 11. A base register is new, and is set once, to an object's address plus a constant, for every path and
 *     lane that uses it. That disturbs no other register, and happens after what must open the block,
 *     before its terminators and outside bundles.
 * 12. A changed address reaches the same byte of the same object, with an immediate that the GPU takes. Its
 *     base is not negative. Where spills may go to AGPRs, none relies on its offset.
 *
 * Any other difference is unsound or cannot be told. docs/checker.md has the reasoning and the limits. */
#pragma once

#include "worker/frame/check/verdict.h"

/* Both functions are valid, and give equal names and equal symbols equal numbers. Origins are not read. */
ff_verdict_t ff_check(const ff_function_t *before, const ff_function_t *after);
