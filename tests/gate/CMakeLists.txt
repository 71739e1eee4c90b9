add_executable(gate-cases
  cases.c code.c instructions.S registers.c handlers.c interruptions.c leaving.c unwinding.cpp)
target_link_libraries(gate-cases PRIVATE ${CMAKE_DL_LIBS} pthread)
target_sources(gate-cases PRIVATE ../support/check.c ../support/clock.c ../support/filter.c
  ../support/text_files.c ../support/threads.c)
target_include_directories(gate-cases PRIVATE ..)

add_library(gate-plugin MODULE instructions.S)
add_library(gate-plugin-without-unwind MODULE bare_instruction.S)
set_target_properties(gate-plugin gate-plugin-without-unwind PROPERTIES LINKER_LANGUAGE C)
set_target_properties(gate-cases PROPERTIES BUILD_RPATH $ORIGIN)
