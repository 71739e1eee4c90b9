set(harness ../interrupts/programs/cases.c)
foreach(topic delegation driven)
  add_interrupted_program(${topic}-cases SOURCES ${topic}.c ${harness}
    OPTIONS -I${PROJECT_SOURCE_DIR}/tests LIBRARIES $<TARGET_FILE:test_support>)
  add_dependencies(${topic}-cases-plain test_support)
endforeach()
