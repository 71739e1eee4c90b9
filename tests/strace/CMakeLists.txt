add_executable(strace_workload workload.c)
target_link_libraries(strace_workload PRIVATE test_support)
# strace names only the functions that are exported.
set_target_properties(strace_workload PROPERTIES ENABLE_EXPORTS ON)
