find_package(Threads REQUIRED)

add_library(test_support STATIC
  board.c channels.c check.c clock.c filter.c mailbox.c race.c random.c records.c scenario.c
  sigpipe.c sockets.c tasks.c text_files.c threads.c warm_up.c watch.c)
set_target_properties(test_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(test_support PUBLIC ..)
target_link_libraries(test_support PUBLIC ferry_warnings Threads::Threads)

add_executable(refuse refuse.c)
target_link_libraries(refuse PRIVATE test_support)
