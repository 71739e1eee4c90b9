# add_interrupted_program(NAME SOURCES files... [OPTIONS compiler's...] [LIBRARIES linker's...])
# Builds NAME with this tree's `ferry cc --interrupts`, and NAME-plain with the same compiler and no
# probes, both in CMAKE_RUNTIME_OUTPUT_DIRECTORY. Sources may include from the top of the tree.
function(add_interrupted_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;OPTIONS;LIBRARIES")
  list(APPEND program_OPTIONS -I${PROJECT_SOURCE_DIR})
  add_clang_program(${name} --interrupts)
  add_clang_program(${name}-plain)
  add_dependencies(${name} ${name}-plain)

  # Never built: it lists the sources for clang-tidy.
  add_library(${name}-listed OBJECT EXCLUDE_FROM_ALL ${program_SOURCES})
  target_compile_options(${name}-listed PRIVATE ${program_OPTIONS})
  target_link_libraries(${name}-listed PRIVATE ferry_warnings ferry-api)
endfunction()

function(add_clang_program name)
  set(compiler ferry cc ${ARGN})
  set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  set(objects)
  foreach(source ${program_SOURCES})
    string(MAKE_C_IDENTIFIER ${name}-${source} object)
    cmake_path(ABSOLUTE_PATH source)
    add_custom_command(OUTPUT ${object}.o DEPFILE ${object}.d
      COMMAND ${compiler} -O2 -g -D_GNU_SOURCE ${program_OPTIONS} -MD -MF ${object}.d
        "$<TARGET_PROPERTY:ferry_warnings,INTERFACE_COMPILE_OPTIONS>" -c ${source} -o ${object}.o
      DEPENDS ${source} ferry ferry-plugin COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object}.o)
  endforeach()
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    COMMAND ${compiler} ${objects} ${program_LIBRARIES} -o ${output}
    DEPENDS ${objects} ferry-api ferry-compiled ferry-interrupt VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${output})
endfunction()
