cmake_minimum_required(VERSION 3.20)
project(stopwatch LANGUAGES C)

add_library(stopwatch MODULE stopwatch.c)
target_compile_options(stopwatch PRIVATE -std=c99 -O2 -Wall -Wextra)
target_link_libraries(stopwatch PRIVATE ${CMAKE_DL_LIBS})
