pkg_check_modules(BROKER_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libczmq libzmq)

add_library(ff_broker STATIC
    admission.c
    broker.c
    context.c
    dispatcher.c
    endpoint.c
    fetching.c
    gate.c
    handshake.c
    jobs.c
    keys.c
    label_desk.c
    label_services.c
    leases.c
    link.c
    log.c
    peer.c
    request.c
    scheduler.c
    socket.c
    status.c
    wire.c)
target_link_libraries(ff_broker PUBLIC ff_proto ff_store PRIVATE PkgConfig::BROKER_LIBRARIES)
