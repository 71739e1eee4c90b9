find_package(Threads REQUIRED)

add_library(test_support STATIC
  board.c check.c clock.c random.c records.c scenario.c sigpipe.c sockets.c warm_up.c watch.c)
set_target_properties(test_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(test_support PUBLIC ..)
target_link_libraries(test_support PUBLIC ferry_warnings Threads::Threads)
