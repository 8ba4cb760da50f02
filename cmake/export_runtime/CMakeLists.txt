# All of om2rt that an exported binary may link. It is built on the user's machine, against the old
# C library in CMAKE_SYSROOT and the standard's headers in FMI_INCLUDE_DIR.
cmake_minimum_required(VERSION 3.20)
project(om2rt_export LANGUAGES C)

include(../old_glibc.cmake)
get_filename_component(wrappers ../../wrappers ABSOLUTE)
file(GLOB sources "${wrappers}/support/*.c" "${wrappers}/instance/*.c" "${wrappers}/solvers/*.c"
     "${wrappers}/export/*.c")
list(FILTER sources EXCLUDE REGEX "/(builtin_)?system[.]c$")

add_library(om2rt_export STATIC ${sources})
set_target_properties(om2rt_export PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(om2rt_export PRIVATE "${wrappers}" "${wrappers}/include"
                                                "${FMI_INCLUDE_DIR}")
target_compile_definitions(om2rt_export PRIVATE OM2RT_EXPORTED)
# A vector load of values that the model has just stored one by one stalls the processor.
target_compile_options(om2rt_export PRIVATE -std=gnu99 -O2 -pipe -fvisibility=hidden
  -ffp-contract=off -fwrapv -fno-math-errno -ffunction-sections -fdata-sections)
file(GLOB stepping "${wrappers}/instance/*.c" "${wrappers}/solvers/*.c" "${wrappers}/export/*.c")
list(FILTER stepping EXCLUDE REGEX "/lu[.]c$")
set_source_files_properties(${stepping} PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
set_source_files_properties("${wrappers}/solvers/lu.c" PROPERTIES COMPILE_OPTIONS -O3)
# A model's own shared library may serve several binaries and modules at once.
set_source_files_properties("${wrappers}/support/utilities.c"
                            PROPERTIES COMPILE_OPTIONS -UOM2RT_EXPORTED)
