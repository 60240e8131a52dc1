pkg_check_modules(BROKER_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libczmq libzmq)

add_library(ff_broker STATIC
    admission.c
    authorizer.c
    broker.c
    context.c
    dispatcher.c
    endpoint.c
    handshake.c
    inputs.c
    intake.c
    jobs.c
    keys.c
    label_queue.c
    label_services.c
    leases.c
    link.c
    log.c
    peer.c
    pools.c
    scheduler.c
    socket.c
    status.c
    version1.c
    wire.c)
target_link_libraries(ff_broker PUBLIC ff_compression ff_store PRIVATE PkgConfig::BROKER_LIBRARIES)
