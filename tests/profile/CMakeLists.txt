foreach(program awkward crowd scribbler strict)
  add_executable(profile_${program} ${program}.c)
  target_link_libraries(profile_${program} PRIVATE test_support)
endforeach()
target_include_directories(profile_scribbler PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

# The tests compile these themselves, in many ways. This is for the warnings and the linter.
add_library(profile_sources OBJECT sites.c streams.cpp plugin.c plugin_host.c)
target_link_libraries(profile_sources PRIVATE ferry_warnings)
