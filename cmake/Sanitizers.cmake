# FERRY_SANITIZE and FERRY_FUZZ. Both change targets that exist already, so this is included last.
set(FERRY_SANITIZE "" CACHE STRING "For tests only: trap, command, address or thread")
option(FERRY_FUZZ "Build with sanitizers, for the fuzzer; needs Clang" OFF)

# sanitize(SANITIZERS TARGET...). Whatever links to one of the targets is sanitized too.
function(sanitize sanitizers)
  foreach(target ${ARGN})
    target_compile_options(${target} PUBLIC
      -fsanitize=${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${sanitizers})
  endforeach()
endfunction()

# The target `sanitized` builds the files that differ from the plain build's.
function(add_sanitized_target)
  add_custom_target(sanitized)
  add_dependencies(sanitized ${ARGN})
endfunction()

# The preloaded library keeps fuse, segments and what lies below them.
function(replace_gate_for)
  get_target_property(sources ferry-preload SOURCES)
  list(FILTER sources EXCLUDE REGEX "^(gate/|threads/|trace/|rules/forecast|base/memory)")
  set(wrapped extra_thread_join extra_thread_start guarded_copy pages_map pages_unmap)
  list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
  set_target_properties(ferry-preload PROPERTIES SOURCES "${sources}" LINK_OPTIONS "${wrapped}")
  target_compile_definitions(ferry-preload PRIVATE
    __libc_single_threaded=program_is_single_threaded)
  target_link_libraries(ferry-preload PRIVATE stand-in)
  foreach(program ${ARGN})
    target_link_libraries(${program} PRIVATE stand-in-libc)
  endforeach()
endfunction()

if(FERRY_FUZZ)
  add_subdirectory(tests/strace/fuzz)
  sanitize(fuzzer-no-link,address,undefined ferry_control)
  target_compile_options(ferry_control PUBLIC -O1)
elseif(FERRY_SANITIZE STREQUAL "trap")
  # A trap needs no library, so it can stand behind the gate.
  set(traps -fsanitize=undefined,bounds-strict -fsanitize-undefined-trap-on-error)
  target_compile_options(ferry-preload PRIVATE ${traps})
  target_link_options(ferry-preload PRIVATE ${traps})
  add_sanitized_target(ferry-preload)
elseif(FERRY_SANITIZE STREQUAL "command")
  sanitize(address,undefined ferry_control ferry-symbols)
  target_compile_definitions(ferry PRIVATE _GLIBCXX_ASSERTIONS)
  # The sanitizers need the loader.
  get_target_property(options ferry LINK_OPTIONS)
  list(TRANSFORM options REPLACE -static-pie -static-libasan)
  set_target_properties(ferry PROPERTIES LINK_OPTIONS "${options};-static-libubsan")
  add_sanitized_target(ferry)
elseif(FERRY_SANITIZE MATCHES "^(address|thread)$")
  set(programs api-scenarios file-scenarios hazard-scenarios multicall-cases random-calls)
  replace_gate_for(${programs})
  string(REPLACE address address,undefined sanitizers ${FERRY_SANITIZE})
  sanitize(${sanitizers} ferry-preload ferry-api ferry-compiled ferry-interrupt test_support)
  add_sanitized_target(ferry-preload ferry-compiled ${programs})
elseif(FERRY_SANITIZE)
  message(FATAL_ERROR "FERRY_SANITIZE must be trap, command, address or thread")
endif()
