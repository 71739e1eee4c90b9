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
