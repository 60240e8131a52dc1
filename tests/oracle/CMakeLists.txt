add_library(ff_oracle STATIC
    dump.c
    generator/builder.c
    generator/calls.c
    generator/copies.c
    generator/flags.c
    generator/flow.c
    generator/generator.c
    generator/locals.c
    generator/spills.c
    generator/values.c
    interpreter/flags.c
    interpreter/frame.c
    interpreter/instructions.c
    interpreter/interpreter.c
    interpreter/registers.c
    mutate.c
    trial.c
    wrong_joins.c
    wrong_offsets.c)
target_link_libraries(ff_oracle PUBLIC ff_proto PRIVATE ff_passes ff_check)

add_executable(campaign campaign.c)
target_link_libraries(campaign PRIVATE ff_oracle)

add_suite(oracle SOURCES oracle_test.c LIBRARIES ff_oracle)
