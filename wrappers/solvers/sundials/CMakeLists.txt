# The plug-in with cvode and ida. It is built on the user's machine, against the SUNDIALS in
# SUNDIALS_INCLUDE_DIR and SUNDIALS_LIBRARY_DIR.
cmake_minimum_required(VERSION 3.20)
project(om2rt_sundials LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_library(om2rt_sundials MODULE cvode.c driver.c ida.c linear_solver.c ../inverse.c ../jacobian.c
                                  ../lu.c ../matrix.c ../ordering.c ../sparse_lu.c
                                  ../step_control.c)
set_target_properties(om2rt_sundials PROPERTIES PREFIX "" C_STANDARD 99 C_VISIBILITY_PRESET hidden)
target_compile_options(om2rt_sundials PRIVATE -Wall -Wextra)
target_include_directories(om2rt_sundials PRIVATE ../../include)
target_include_directories(om2rt_sundials SYSTEM PRIVATE "${SUNDIALS_INCLUDE_DIR}")
target_link_options(om2rt_sundials PRIVATE "LINKER:--no-undefined")

# SUNDIALS' own CMake package is not used, as it demands all that any of its parts depends on.
set(parts cvode ida nvecserial)
set(config "${SUNDIALS_INCLUDE_DIR}/sundials/sundials_config.h")
file(STRINGS "${config}" is_version_6 REGEX "^#define SUNDIALS_VERSION_MAJOR 6")
file(STRINGS "${config}" has_mpi REGEX "^#define SUNDIALS_MPI_ENABLED 1")
if(NOT is_version_6)
  list(APPEND parts core)
  if(has_mpi) # then even the serial headers include mpi.h
    find_package(MPI REQUIRED COMPONENTS C)
    target_link_libraries(om2rt_sundials PRIVATE MPI::MPI_C)
  endif()
endif()
foreach(part IN LISTS parts)
  find_library(SUNDIALS_${part} sundials_${part} PATHS "${SUNDIALS_LIBRARY_DIR}" NO_DEFAULT_PATH
               REQUIRED)
  target_link_libraries(om2rt_sundials PRIVATE "${SUNDIALS_${part}}")
endforeach()
target_link_libraries(om2rt_sundials PRIVATE m)
