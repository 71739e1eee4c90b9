add_executable(thread-scenarios
  cancellation.c children.c cpu_time.c crowd.c descriptors.c faults.c futexes.c identity.c
  lifetimes.c locks.c machine_state.S own_ring.c pairs.c polls.c privilege.c receives.c
  registers.c scheduling.c sends.c signals.c stalls.c steps.c times.c under_load.c unwinding.cpp
  wait_endings.c waits.c)
target_link_libraries(thread-scenarios PRIVATE test_support ${URING_ARCHIVE})
# For parameters without a name.
set_target_properties(thread-scenarios PROPERTIES C_STANDARD 23)
