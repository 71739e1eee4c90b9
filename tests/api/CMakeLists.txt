add_executable(api-scenarios
  affinity.c posts.c
  async_blocking.c async_endings.c async_entries.c async_privilege.c async_threads.c
  segments.c
  segment_endings.c segment_errors.c segment_output.c segment_pressure.c
  segment_threads.c
  polled.c)
target_link_libraries(api-scenarios PRIVATE test_support ferry-api ferry-esca)
set_target_properties(api-scenarios PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
