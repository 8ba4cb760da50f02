# Compiles the C file SOURCE, which a config names as a <c-module>, into module.so.
cmake_minimum_required(VERSION 3.20)
project(om2rt_c_module LANGUAGES C)

add_library(module MODULE "${SOURCE}")
set_target_properties(module PROPERTIES PREFIX "" SUFFIX .so)
target_include_directories(module PRIVATE ../../wrappers/include)
target_compile_options(module PRIVATE -O2 -ffp-contract=off -Werror=implicit-function-declaration)
target_link_libraries(module PRIVATE m)
