cmake_minimum_required(VERSION 3.20)
project(step_loop LANGUAGES C)

add_executable(step_loop fmu.c main.c module.c)
target_compile_options(step_loop PRIVATE -std=c99 -O2 -march=native -Wall -Wextra)
target_include_directories(step_loop PRIVATE "${FMI_INCLUDE_DIR}" "${OM2RT_INCLUDE_DIR}")
target_link_libraries(step_loop PRIVATE ${CMAKE_DL_LIBS} m)
