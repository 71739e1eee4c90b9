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

find_library(URING_ARCHIVE liburing.a REQUIRED)
add_executable(api-probe
  programs/api/computation.c programs/api/driver.c programs/api/ferry_ways.c programs/api/main.c
  programs/api/uring_ways.c programs/api/work.c)
target_link_libraries(api-probe PRIVATE ferry_warnings ferry-api ${URING_ARCHIVE})
# Lazy binding would be timed, and single-stepped.
target_link_options(api-probe PRIVATE LINKER:-z,now)

add_custom_target(bench-programs DEPENDS load gate-probe echo-server api-probe)

add_subdirectory(programs/polling)
add_subdirectory(programs/runtimes)
