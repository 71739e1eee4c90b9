find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# The names of all system calls, from the kernel's headers.
find_file(SYSCALL_HEADER asm/unistd_64.h REQUIRED)
file(STRINGS ${SYSCALL_HEADER} calls REGEX "^#define __NR_")
list(TRANSFORM calls REPLACE "#define __NR_([a-z0-9_]+) ([0-9]+)" "{\"\\1\", \\2},\n")
string(JOIN "" calls ${calls})
file(CONFIGURE OUTPUT call_numbers.inc CONTENT "${calls}")

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/symbols/[^/]*$")
add_executable(ferry main.cpp ${sources})
set_target_properties(ferry PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin POSITION_INDEPENDENT_CODE ON)
target_include_directories(ferry PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}" FERRY_LLVM_VERSION=${FERRY_LLVM_VERSION})
# Little here is hot: small code loads sooner, and the header libraries compile much faster.
target_compile_options(ferry PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os -g1>)
file(GLOB log_reader CONFIGURE_DEPENDS strace/*.cpp)
set_source_files_properties(${log_reader} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
# Static, so that `ferry run` does not pay for the loader twice, and is never preloaded into.
target_link_options(ferry PRIVATE -static-pie)
target_link_libraries(ferry PRIVATE
  ferry_control ferry_warnings
  Boost::headers CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)

# elfutils loads its parts at run time, so it cannot be in the static command.
find_library(DW_LIBRARY dw REQUIRED)
add_executable(ferry-symbols symbols/main.cpp)
set_target_properties(ferry-symbols PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry)
target_link_libraries(ferry-symbols PRIVATE ferry_warnings ${DW_LIBRARY})
add_dependencies(ferry ferry-symbols ferry-compiled)
