add_executable(random-calls
  connection.c control_calls.c file_calls.c file_changes.c output_calls.c peer.c readiness_calls.c
  readiness_peer.c segment_calls.c socket_calls.c trace.c)
target_link_libraries(random-calls PRIVATE test_support ferry-api)
set_target_properties(random-calls PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
