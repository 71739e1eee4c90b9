set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
find_package(OpenSSL REQUIRED)

add_executable(load
  programs/load/connection.c programs/load/latency.c programs/load/main.c programs/load/reply.c
  programs/load/script.c programs/load/slice.c)
target_link_libraries(load PRIVATE ferry_warnings OpenSSL::SSL m)

add_executable(gate-probe programs/gate_probe.c)
target_link_libraries(gate-probe PRIVATE ferry_warnings)

add_executable(echo-server programs/echo_server.c)
target_link_libraries(echo-server PRIVATE ferry_warnings)

add_custom_target(bench-programs DEPENDS load gate-probe echo-server)
