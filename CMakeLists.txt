cmake_minimum_required(VERSION 3.25)
project(ferry VERSION 0.1.0 LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
option(FERRY_WERROR "Treat warnings in Ferry's source as errors" OFF)
option(FERRY_TESTS "Build the programs that the tests and benchmarks run" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)

add_library(ferry_warnings INTERFACE)
target_compile_options(ferry_warnings INTERFACE
  -Wall -Wextra -Wshadow $<$<BOOL:${FERRY_WERROR}>:-Werror>)

add_subdirectory(runtime)
add_subdirectory(cli)
add_subdirectory(man)
if(FERRY_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
