# cmake/Sanitizers.cmake links one into the preloaded library and the other into the programs.
add_library(stand-in OBJECT EXCLUDE_FROM_ALL
  stand_in/gate.c stand_in/lifetimes.c stand_in/primitives.c)
add_library(stand-in-libc OBJECT EXCLUDE_FROM_ALL stand_in/libc_calls.c)
foreach(part stand-in stand-in-libc)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${part} PRIVATE $<TARGET_PROPERTY:ferry-preload,INCLUDE_DIRECTORIES>)
  target_link_libraries(${part} PRIVATE ferry_warnings)
endforeach()
