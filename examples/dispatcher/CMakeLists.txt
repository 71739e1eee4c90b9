add_interrupted_program(dispatcher LIBRARIES -lm
  SOURCES batch.c dispatcher.c main.c options.c worker.c
    ${PROJECT_SOURCE_DIR}/bench/programs/load/latency.c)
add_dependencies(example-programs dispatcher)
