# The gate saves no vector registers, so the code behind it may not touch them or call libc.
add_library(ferry_freestanding INTERFACE)
target_compile_options(ferry_freestanding INTERFACE $<$<COMPILE_LANGUAGE:C>:
  -ffreestanding -fno-stack-protector -U_FORTIFY_SOURCE -fcf-protection=none -fvisibility=hidden>)
target_link_libraries(ferry_freestanding INTERFACE ferry_warnings)

# What the runtime and the command share.
add_library(ferry_control STATIC
  base/sys.c base/text.c control/host.c control/program.c control/settings.c)
set_target_properties(ferry_control PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(ferry_control PUBLIC . base/x86_64)
target_compile_options(ferry_control PRIVATE -mgeneral-regs-only)
target_link_libraries(ferry_control PRIVATE ferry_freestanding)

find_package(zydis REQUIRED)
find_library(URING_ARCHIVE liburing.a REQUIRED)

# This runs only at start-up or inside call_library.
set(vector_sources gate/x86_64/sites.c)
file(GLOB_RECURSE preload_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  base/*.[cS] calls/*.c control/*.c process/*.c table/*.c fuse/*.c threads/*.[cS] gate/*.[cS])
add_library(ferry-preload SHARED ${preload_sources})
set_target_properties(ferry-preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(ferry-preload PRIVATE . base/x86_64 threads/x86_64 gate/x86_64)
target_compile_options(ferry-preload PRIVATE $<$<COMPILE_LANGUAGE:C>:-mgeneral-regs-only>)
set_source_files_properties(${vector_sources} PROPERTIES COMPILE_OPTIONS -msse2)
target_link_libraries(ferry-preload PRIVATE ferry_freestanding Zydis::Zydis ${URING_ARCHIVE})
target_link_options(ferry-preload PRIVATE
  LINKER:-z,start-stop-visibility=hidden,-z,initfirst,-z,now,-z,nodelete,-z,defs,--exclude-libs,ALL)
