# Compiles the C that om2rt emits for a model into module.so.
#
#   om2rt_compile_module(HOT <source>... WARM <source>... COLD <source>...
#                        [INCLUDE_DIRECTORIES <folder>...] [LIBRARIES <library>...]
#                        [SHARED_FOLDER <folder>] [SUPPORT <archive> EXPORTS <version script>])
#
# The three after COLD are for the model's external functions. SHARED_FOLDER, relative to module.so,
# is where the shared libraries that came with the model are looked for first. An export gives its
# own support library, and its own list of public names.

option(OM2RT_NATIVE "Use all instructions of this machine's processor" ON)
option(OM2RT_COMPILE_SUPPORT "Compile the support library with the module's flags" OFF)

function(om2rt_compile_module)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SHARED_FOLDER;SUPPORT;EXPORTS"
                        "HOT;WARM;COLD;INCLUDE_DIRECTORIES;LIBRARIES")
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)

  set(native "")
  if(OM2RT_NATIVE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64")
    set(native -march=native)
  endif()
  set(hot -O2 -ffp-contract=fast ${native})
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # At -O2 it would vectorise only loops whose length is a multiple of the vector's.
    list(APPEND hot -ftree-loop-vectorize -fvect-cost-model=cheap)
  endif()
  set_source_files_properties(${arg_HOT} PROPERTIES COMPILE_OPTIONS "${hot}")
  set_source_files_properties(${arg_WARM} PROPERTIES COMPILE_OPTIONS "-O1;${native}")
  set_source_files_properties(${arg_COLD} PROPERTIES COMPILE_OPTIONS -O0)

  add_library(module MODULE ${arg_HOT} ${arg_WARM} ${arg_COLD})
  set(targets module)

  set(support "${root}/lib/libom2rt_support.a")
  if(arg_SUPPORT)
    set(support "${arg_SUPPORT}")
  elseif(OM2RT_COMPILE_SUPPORT OR NOT EXISTS "${support}")
    file(GLOB sources "${root}/wrappers/support/*.c")
    set(support om2rt_support)
    add_library(om2rt_support STATIC ${sources})
    target_compile_options(om2rt_support PRIVATE -O2)
    list(APPEND targets om2rt_support)
  endif()

  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # No option here hides a NaN. Only the hot code fuses multiply and add, which changes roundings.
    target_compile_options(${target} PRIVATE -std=gnu11 -pipe -fvisibility=hidden
      -ffp-contract=off -fwrapv -fno-math-errno -fno-trapping-math
      -ffunction-sections -fdata-sections)
    target_include_directories(${target} PRIVATE "${root}/wrappers/include" "${root}/wrappers")
  endforeach()

  # Users' code includes "ModelicaUtilities.h". Their own headers come first, so that none is
  # hidden by a namesake in the support library.
  target_include_directories(module PRIVATE ${arg_INCLUDE_DIRECTORIES})
  # A function without a declaration would be taken to return an int.
  target_compile_options(module PRIVATE -Werror=implicit-function-declaration)
  target_compile_options(module PRIVATE "-idirafter${root}/wrappers/support"
    "SHELL:-include \"${root}/cmake/module_export.h\"")

  set(exports "${root}/cmake/module.map")
  if(arg_EXPORTS)
    set(exports "${arg_EXPORTS}")
  elseif(arg_SHARED_FOLDER)
    set(exports "${root}/cmake/module_utilities.map")
    target_link_options(module PRIVATE LINKER:-Bsymbolic-functions)
    # Unlike the newer kind of search path, the old one also serves the libraries' own needs.
    target_link_options(module PRIVATE LINKER:--disable-new-dtags)
    set_target_properties(module PROPERTIES BUILD_RPATH "$ORIGIN/${arg_SHARED_FOLDER}")
  endif()

  set_target_properties(module PROPERTIES PREFIX "" SUFFIX .so)
  target_link_options(module PRIVATE
    LINKER:--gc-sections LINKER:--as-needed LINKER:-z,now
    "SHELL:-Xlinker \"--version-script=${exports}\"")
  # Clang leaves a sanitizer's runtime to the program that loads the module.
  if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize" OR CMAKE_C_COMPILER_ID STREQUAL "GNU")
    target_link_options(module PRIVATE LINKER:--no-undefined)
  endif()

  # The standard library's file readers fall back on the module's copies: see builtin_files.c.
  foreach(name ModelicaIO_readMatrixSizes ModelicaIO_readRealMatrix ModelicaInternal_countLines
      ModelicaInternal_readFile ModelicaInternal_readLine ModelicaInternal_stat
      ModelicaStreams_closeFile)
    target_link_options(module PRIVATE LINKER:--wrap=${name})
  endforeach()

  # Models list their libraries in any order.
  target_link_libraries(module PRIVATE
    -Wl,--start-group ${support} ${arg_LIBRARIES} -Wl,--end-group ${CMAKE_DL_LIBS} m)
endfunction()
