set(CMAKE_C_STANDARD 99)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(include)

# Without contraction, results do not depend on whether the processor fuses multiply and add.
add_compile_options(-Wall -Wextra -ffp-contract=off)

# Every built model links this.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(om2rt_support STATIC ${support_sources})
target_include_directories(om2rt_support PRIVATE .)
target_compile_options(om2rt_support PRIVATE -ffunction-sections -fdata-sections)
install(TARGETS om2rt_support DESTINATION om2rt/_c/lib)

# The instance and the solvers that need no other library.
file(GLOB runtime_sources CONFIGURE_DEPENDS instance/*.c solvers/*.c)
add_library(om2rt_runtime STATIC ${runtime_sources})
target_link_libraries(om2rt_runtime PUBLIC m ${CMAKE_DL_LIBS})
# A vector load of values that the model has just stored one by one stalls the processor.
set_source_files_properties(${runtime_sources}
                            PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize;-fno-math-errno")
# This one has the long loops.
set_source_files_properties(solvers/lu.c PROPERTIES COMPILE_OPTIONS "-O3")

# Users' programs link it, through the CMake package.
install(TARGETS om2rt_runtime DESTINATION om2rt/_c/lib)

# The real-time host, and the modules that are built into it.
find_package(Threads REQUIRED)
file(GLOB host_sources CONFIGURE_DEPENDS host/*.c modules/*.c)
add_library(om2rt_host STATIC ${host_sources})
set_target_properties(om2rt_host PROPERTIES C_STANDARD 11)
target_compile_options(om2rt_host PRIVATE -O2)
target_link_libraries(om2rt_host PUBLIC om2rt_runtime Threads::Threads)

# What runs the formulas and the tables of configs.
file(GLOB formula_sources CONFIGURE_DEPENDS extension/*.c)
add_library(om2rt_formulas STATIC ${formula_sources} support/lookup.c support/lookup_create.c
  support/surface.c)
target_compile_options(om2rt_formulas PRIVATE -O2 -fno-math-errno)
target_link_libraries(om2rt_host PUBLIC om2rt_formulas)

# What runs an imported FMU.
add_subdirectory(fmu_import)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
file(GLOB extension_sources CONFIGURE_DEPENDS python/*.c)
python_add_library(_core MODULE WITH_SOABI ${extension_sources})
set_target_properties(_core PROPERTIES C_STANDARD 11)
target_link_libraries(_core PRIVATE om2rt_host)
install(TARGETS _core DESTINATION om2rt)
