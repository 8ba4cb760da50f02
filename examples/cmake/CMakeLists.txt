# cmake -B build -Dom2rt_DIR="$(om2rt --cmake-dir)" && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(oven LANGUAGES C)
find_package(om2rt 0.1 REQUIRED)
enable_testing()

om2rt_add_module(oven SOURCE Oven.mo)
om2rt_add_test(oven_heats_up MODULE oven REFERENCE heating.csv)

add_executable(thermostat thermostat.c)
target_link_libraries(thermostat PRIVATE oven)
add_test(NAME thermostat_holds_its_band COMMAND thermostat)
