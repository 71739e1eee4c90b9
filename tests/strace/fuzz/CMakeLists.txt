find_package(fmt REQUIRED)

set(cli ${PROJECT_SOURCE_DIR}/cli)
file(GLOB sources CONFIGURE_DEPENDS
  ${cli}/base/*.cpp ${cli}/profile/*.cpp ${cli}/report/*.cpp ${cli}/strace/*.cpp)
add_executable(fuzz-readers readers.cpp ${sources})
target_include_directories(fuzz-readers PRIVATE ${cli} ${PROJECT_BINARY_DIR}/cli)
target_link_options(fuzz-readers PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz-readers PRIVATE ferry_control fmt::fmt-header-only)
