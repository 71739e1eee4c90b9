# Somebody else's project.
cmake_minimum_required(VERSION 3.25)
project(consumer C)
find_package(Ferry 0.1 REQUIRED)

add_executable(batch batch.c)
target_link_libraries(batch PRIVATE Ferry::ferry)
add_custom_target(run ALL COMMAND Ferry::command run -- $<TARGET_FILE:batch> settings size 12)
