add_interrupted_program(computing-echo
  SOURCES client.c main.c server.c ../jobs.c ../../load/latency.c LIBRARIES -lm)
add_dependencies(polling-programs computing-echo)
