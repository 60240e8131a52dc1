add_subdirectory(check)

# The job loop is a target apart from the passes, so that they know no socket.
add_library(ff_worker_loop STATIC worker.c)
target_link_libraries(ff_worker_loop PUBLIC ff_proto PRIVATE ff_broker)
add_library(ff_passes STATIC
    amdgpu/calls.c
    amdgpu/classes.c
    amdgpu/gpu.c
    amdgpu/opcodes.c
    analysis/addresses.c
    analysis/blocks.c
    analysis/cfg.c
    analysis/exec.c
    analysis/figures.c
    analysis/groups.c
    analysis/job.c
    analysis/liveness.c
    analysis/lives.c
    analysis/local_lives.c
    analysis/namings.c
    analysis/peak.c
    analysis/rank.c
    analysis/slot_lives.c
    analysis/spills.c
    analysis/touched.c
    analysis/webs.c
    passes/coloring.c
    passes/joining/constants.c
    passes/joining/groups.c
    passes/joining/joining.c
    passes/joining/moves.c
    passes/joining/ranges.c
    passes/joining/renaming.c
    passes/joining/values.c
    passes/locals/address_code.c
    passes/locals/alias_info.c
    passes/locals/allocation.c
    passes/locals/bases.c
    passes/locals/hosts.c
    passes/locals/llvm_coloring.c
    passes/locals/markers.c
    passes/locals/stack_coloring.c
    passes/packer.c
    passes/removal.c
    passes/sgpr_spills/callee_saves.c
    passes/sgpr_spills/lane_accesses.c
    passes/sgpr_spills/lane_assignment.c
    passes/sgpr_spills/lane_vgprs.c
    passes/sgpr_spills/lowering.c
    passes/slots/last_uses.c
    passes/slots/packing.c
    passes/slots/sharing.c
    passes/slots/slot_coloring.c
    passes/slots/write_backs.c
    pipeline.c)
target_link_libraries(ff_passes PUBLIC ff_proto PRIVATE ff_check)
