pkg_check_modules(BROKER_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libczmq libzmq)

add_library(ff_broker STATIC
    admission.c
    broker.c
    client.c
    dispatcher.c
    endpoint.c
    gate.c
    handshake.c
    keys.c
    link.c
    log.c
    peer.c
    scheduler.c
    socket.c
    wire.c)
target_link_libraries(ff_broker PUBLIC ff_proto ff_store PRIVATE PkgConfig::BROKER_LIBRARIES)
