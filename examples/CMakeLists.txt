# The larger examples have folders of their own. Tests build the others as their comments say.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples/bin)
add_custom_target(example-programs)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Never built: it lists them for clang-tidy.
file(GLOB small_examples CONFIGURE_DEPENDS *.c)
add_library(small-examples OBJECT EXCLUDE_FROM_ALL ${small_examples})
target_link_libraries(small-examples PRIVATE ferry_warnings ferry-api)
