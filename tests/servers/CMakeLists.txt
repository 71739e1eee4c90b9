find_package(OpenMP REQUIRED COMPONENTS C)

add_executable(openmp-sum programs/openmp_sum.c)
target_link_libraries(openmp-sum PRIVATE OpenMP::OpenMP_C)

add_executable(debuggee programs/debuggee.c)
target_compile_options(debuggee PRIVATE -O0 -g)
