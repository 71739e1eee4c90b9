# The gate saves no vector registers, so the code behind it may not touch them or call libc.
add_library(ferry_freestanding INTERFACE)
target_compile_options(ferry_freestanding INTERFACE $<$<COMPILE_LANGUAGE:C>:
  -ffreestanding -fno-stack-protector -U_FORTIFY_SOURCE -fcf-protection=none -fvisibility=hidden>)
target_link_libraries(ferry_freestanding INTERFACE ferry_warnings)

# What the runtime and the command share.
file(GLOB rule_sources CONFIGURE_DEPENDS rules/*.c)
add_library(ferry_control STATIC
  base/sys.c base/text.c control/cores.c control/host.c control/program.c control/settings.c
  calls/calls.c ${rule_sources})
set_target_properties(ferry_control PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(ferry_control PUBLIC . base/x86_64)
target_compile_options(ferry_control PRIVATE -mgeneral-regs-only)
target_link_libraries(ferry_control PRIVATE ferry_freestanding)

find_package(zydis REQUIRED)
find_library(URING_ARCHIVE liburing.a REQUIRED)

# This runs only at start-up or inside call_library.
set(vector_sources gate/x86_64/sites.c)
file(GLOB_RECURSE preload_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  base/*.[cS] calls/*.c control/*.c rules/*.c process/*.c table/*.c fuse/*.c threads/*.[cS]
  segments/*.c trace/*.c gate/*.[cS])
add_library(ferry-preload SHARED ${preload_sources})
set_target_properties(ferry-preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(ferry-preload PRIVATE
  . base/x86_64 threads/x86_64 trace/x86_64 gate/x86_64 ${PROJECT_SOURCE_DIR}/include)
target_compile_options(ferry-preload PRIVATE $<$<COMPILE_LANGUAGE:C>:-mgeneral-regs-only>)
set_source_files_properties(${vector_sources} PROPERTIES COMPILE_OPTIONS -msse2)
# A recorded call runs through all of these, with cold caches. As one unit they take fewer lines.
file(GLOB recorder_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  rules/forecast*.c trace/observe.c trace/trace.c)
set_source_files_properties(${recorder_sources} PROPERTIES COMPILE_OPTIONS
  "-flto;-ffat-lto-objects")
target_link_options(ferry-preload PRIVATE -flto -flto-partition=one)
target_link_libraries(ferry-preload PRIVATE ferry_freestanding Zydis::Zydis ${URING_ARCHIVE})
target_link_options(ferry-preload PRIVATE
  LINKER:-z,start-stop-visibility=hidden,-z,initfirst,-z,now,-z,nodelete,-z,defs,--exclude-libs,ALL)

# The C API. Its headers lie beside it, where `ferry cc` finds them.
file(GLOB api_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  api/*.c api/multicall/*.c api/async/*.c interrupt/*.c interrupt/delegate/*.c)
add_library(ferry-api SHARED ${api_sources} base/sys.c base/text.c base/lock.c calls/calls.c
  control/cores.c control/host.c table/page.c table/polled.c)
target_link_libraries(ferry-api PRIVATE ${URING_ARCHIVE})
target_compile_definitions(ferry-api PRIVATE WITHOUT_COUNTERS)
target_include_directories(ferry-api PRIVATE . base/x86_64
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(ferry-api PRIVATE
  LINKER:-Bsymbolic-functions,-z,now,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/libferry.map)
set_target_properties(ferry-api PROPERTIES OUTPUT_NAME ferry)

add_library(ferry-esca SHARED api/esca/esca.c)
target_include_directories(ferry-esca PRIVATE .)
target_link_libraries(ferry-esca PRIVATE ferry-api)
set_target_properties(ferry-esca PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

foreach(library ferry-api ferry-esca)
  target_link_libraries(${library} PRIVATE ferry_warnings)
  set_target_properties(${library} PROPERTIES
    SOVERSION 0 C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
# What compiled code calls. It is static, so that such a program depends on nothing new.
file(GLOB compiled_sources CONFIGURE_DEPENDS api/cluster/*.c interrupt/x86_64/*.S)
add_library(ferry-compiled STATIC ${compiled_sources}
  api/multicall/chunks.c api/multicall/probe.c api/multicall/sinks.c)
target_include_directories(ferry-compiled PRIVATE . base/x86_64 ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ferry-compiled PRIVATE ferry_warnings)
# Its inner names must not meet the program's.
set(inner_names can_copy copy_chunks may_come_of_merging probe_file_flags probe_is_empty_pipe
  probe_is_plain_file probe_is_tcp probe_size_limit probe_status probe_stream probe_unsplit_bytes sink_find
  sink_may_take_rest sink_result)
list(TRANSFORM inner_names REPLACE ".+" "\\0=ferry_\\0")
target_compile_definitions(ferry-compiled PRIVATE ${inner_names})
# A program's own budget for probes; and for a static one, which has no libferry, the handlers too.
add_library(ferry-interrupt STATIC interrupt/budget.c interrupt/ci_lib.c interrupt/handlers.c)
target_include_directories(ferry-interrupt PRIVATE . base/x86_64 ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ferry-interrupt PRIVATE ferry_warnings)
add_dependencies(ferry-compiled ferry-interrupt)
set_target_properties(ferry-compiled ferry-interrupt PROPERTIES POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

foreach(header ci_lib ferry/async ferry/batch ferry/delegate ferry/interrupt ferry/multicall)
  configure_file(${PROJECT_SOURCE_DIR}/include/${header}.h ${PROJECT_BINARY_DIR}/include/${header}.h
    COPYONLY)
endforeach()

# The table of glibc's sites, and what writes it.
add_executable(ferry-sites sites_tool/main.c base/functions.c gate/module.c
  gate/x86_64/site_table.c gate/x86_64/sites.c base/sys.c base/text.c)
target_include_directories(ferry-sites PRIVATE . base/x86_64 trace/x86_64 gate/x86_64)
target_link_libraries(ferry-sites PRIVATE ferry_warnings Zydis::Zydis)
set_target_properties(ferry-sites PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry)
add_custom_target(site-table COMMAND ferry-sites ${PROJECT_BINARY_DIR}/lib/libferry-preload.so VERBATIM)
add_dependencies(ferry-preload site-table)
