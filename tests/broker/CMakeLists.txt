add_suite(broker
    SOURCES access_test.c client_test.c dispatcher_test.c fault_test.c fleet.c jobs_test.c limits_test.c
        memory_test.c random_traffic_test.c raw_peer.c relay.c scripted_peers.c
    LIBRARIES ff_session ff_worker_loop test_scratch)
