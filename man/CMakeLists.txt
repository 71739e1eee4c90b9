# Each page goes under its own name, and each other function of its header gets an alias.
set(folder ${PROJECT_BINARY_DIR}/share/man/man3)
foreach(topic async batch delegate interrupt multicall)
  set(page ferry_${topic}.3)
  set(header ${PROJECT_SOURCE_DIR}/include/ferry/${topic}.h)
  configure_file(${page} ${folder}/${page} COPYONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REGEX MATCHALL "ferry_(${topic}|probes)_[a-z_]+" functions "${text}")
  foreach(function ${functions})
    file(CONFIGURE OUTPUT ${folder}/${function}.3 CONTENT ".so man3/${page}\n")
  endforeach()
endforeach()

set(page ${PROJECT_BINARY_DIR}/share/man/man1/ferry.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
add_custom_command(OUTPUT ${page} DEPENDS ferry ferry.1.in VERBATIM
  COMMAND ferry __manual ${CMAKE_CURRENT_SOURCE_DIR}/ferry.1.in > ${page})
add_custom_target(ferry-manual ALL DEPENDS ${page})
