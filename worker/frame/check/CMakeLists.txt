# The checker links nothing of the passes, so that it cannot share their mistakes.
add_library(ff_check STATIC
    accesses.c
    addresses.c
    align.c
    bases.c
    callee_saves.c
    check.c
    classes.c
    contents.c
    copies.c
    dominators.c
    entry_exec.c
    equality.c
    equations.c
    exec.c
    extents.c
    graph.c
    identity.c
    insertion.c
    lanes.c
    layout.c
    lives.c
    machine.c
    objects.c
    operands.c
    pauses.c
    pointers.c
    reasons.c
    roles.c
    scratch.c
    sharers.c
    slots.c
    timeline.c
    touches.c
    values.c)
target_link_libraries(ff_check PUBLIC ff_proto)
