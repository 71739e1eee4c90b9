add_executable(multicall-cases
  ../gate/cases.c copies.c lists.c random_lists.c reference.c seeks.c semantics.c world.c writes.c)
target_link_libraries(multicall-cases PRIVATE ferry-api test_support)
target_include_directories(multicall-cases PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
set_target_properties(multicall-cases PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
