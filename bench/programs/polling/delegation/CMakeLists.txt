add_interrupted_program(delegation SOURCES main.c structures.c ../jobs.c ../../load/latency.c
  LIBRARIES -lm)
add_dependencies(polling-programs delegation)
