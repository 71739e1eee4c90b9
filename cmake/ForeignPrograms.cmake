# Programs for the tests and benchmarks that CMake's own languages do not cover. Each function takes
# the custom target to add the program to, its file name, and its sources.
include_guard()

function(add_foreign_program target name)
  cmake_parse_arguments(PARSE_ARGV 2 the "" "" "SOURCES;BUILD")
  set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  list(TRANSFORM the_BUILD REPLACE "<OUTPUT>" ${output})
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    COMMAND ${the_BUILD}
    DEPENDS ${the_SOURCES} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

function(add_java_program target name)
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/${name}.classes)
  add_foreign_program(${target} ${name} SOURCES ${ARGN}
    BUILD javac -d ${classes} ${ARGN} COMMAND jar --create --file <OUTPUT> -C ${classes} .)
endfunction()

# `uses_cgo` is 0 or 1. Go wants a program's files in one folder.
function(add_go_program target name uses_cgo)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.sources)
  file(MAKE_DIRECTORY ${folder})
  add_foreign_program(${target} ${name} SOURCES ${ARGN}
    BUILD ${CMAKE_COMMAND} -E copy ${ARGN} ${folder}
    COMMAND ${CMAKE_COMMAND} -E chdir ${folder}
      env CGO_ENABLED=${uses_cgo} GO111MODULE=off go build -buildvcs=false -o <OUTPUT>)
endfunction()

# Any further sources are the modules that `root` names.
function(add_rust_program target name root)
  add_foreign_program(${target} ${name} SOURCES ${root} ${ARGN}
    BUILD rustc --edition=2021 -O -o <OUTPUT> ${root})
endfunction()

# Without the build's own flags: a sanitizer cannot be linked statically.
function(add_static_program target name)
  add_foreign_program(${target} ${name} SOURCES ${ARGN}
    BUILD ${CMAKE_C_COMPILER} -O2 -static -o <OUTPUT> ${ARGN})
endfunction()
