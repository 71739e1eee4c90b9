add_executable(openmp-sum programs/openmp_sum.c)
target_compile_options(openmp-sum PRIVATE -fopenmp)
target_link_options(openmp-sum PRIVATE -fopenmp)

add_executable(debuggee programs/debuggee.c)
target_compile_options(debuggee PRIVATE -O0 -g)
