find_path(LWIP_HEADERS lwipopts.h PATH_SUFFIXES lwip)
if(NOT LWIP_HEADERS)
  message(STATUS "The TCP example is left out: it needs liblwip-dev")
  return()
endif()

add_interrupted_program(tcp-server SOURCES http.c jobs.c link.c main.c stack.c
  OPTIONS -std=gnu2x -isystem${LWIP_HEADERS} LIBRARIES -llwip -pthread)
add_dependencies(example-programs tcp-server)
