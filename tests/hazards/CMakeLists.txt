add_library(hazard_objects OBJECT
  back_pressure.c bad_pointers.c cork.c crowds.c descriptors.c empty_accepts.c empty_reads.c
  endings.c every_saving.c input.c kernel_tls.c last_words.c order.c privilege.c processes.c
  registrations.c repeated_controls.c resets.c resources.c sendfile.c sharing.c signals.c)
target_link_libraries(hazard_objects PUBLIC test_support)

add_executable(hazard-scenarios)
target_link_libraries(hazard-scenarios PRIVATE hazard_objects)

add_library(early-threads SHARED early_threads.c)
target_link_libraries(early-threads PRIVATE test_support)

# The same scenarios, in a program whose library starts threads before main.
add_executable(hazard-scenarios-early-threads)
target_link_libraries(hazard-scenarios-early-threads PRIVATE hazard_objects early-threads)
target_link_options(hazard-scenarios-early-threads PRIVATE LINKER:--no-as-needed)
set_target_properties(hazard-scenarios-early-threads PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
