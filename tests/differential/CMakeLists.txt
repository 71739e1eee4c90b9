add_executable(random-socket-calls connection.c control_calls.c output_calls.c peer.c server.c)
target_link_libraries(random-socket-calls PRIVATE test_support)
