add_custom_target(polling-programs DEPENDS example-programs)

add_interrupted_program(work-rate SOURCES work_rate.c LIBRARIES -lm)
add_dependencies(polling-programs work-rate)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
