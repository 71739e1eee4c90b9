cmake_minimum_required(VERSION 3.25)
project(ferry VERSION 0.1.0 LANGUAGES C CXX ASM
  DESCRIPTION "Makes Linux servers spend less CPU on system calls")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
option(FERRY_WERROR "Treat warnings in Ferry's source as errors" OFF)
option(FERRY_TESTS "Build the programs that the tests and benchmarks run" OFF)
set(FERRY_PLUGIN AUTO CACHE STRING "Build the compiler plugin, which needs LLVM: ON, OFF or AUTO")
set_property(CACHE FERRY_PLUGIN PROPERTY STRINGS AUTO ON OFF)
set(FERRY_LLVM_VERSION 19)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)

add_library(ferry_warnings INTERFACE)
target_compile_options(ferry_warnings INTERFACE
  -Wall -Wextra -Wshadow $<$<BOOL:${FERRY_WERROR}>:-Werror>)

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(cli)
add_subdirectory(man)
add_subdirectory(packaging)
if(FERRY_TESTS)
  include(cmake/Interrupted.cmake)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
include(cmake/Sanitizers.cmake)
