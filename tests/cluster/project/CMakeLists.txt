cmake_minimum_required(VERSION 3.20)
project(sample C CXX)

add_library(put STATIC put.c)
add_executable(in-c main.c)
add_executable(in-cxx main.cpp)
target_link_libraries(in-c put)
target_link_libraries(in-cxx put)
