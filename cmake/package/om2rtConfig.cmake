# find_package(om2rt). docs/cmake.md describes these:
#
#   om2rt_add_module(<target> SOURCE <model> [CLASS <name>] [LIBRARIES <folder>...]
#                    [SET <name>=<value>...] [FREEZE] [KEEP <pattern>...] [STEP <time>]
#                    [OUTPUT_DIRECTORY <folder>])
#   om2rt_add_test(<name> MODULE <target> REFERENCE <file> [SOLVER <solver>] [STEP <time>]
#                  [TOLERANCE <number>] [INPUT <file>] [SET <name>=<value>...])
#   om2rt::headers, om2rt::runtime

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(om2rt_FOUND FALSE)
  set(om2rt_NOT_FOUND_MESSAGE "om2rt needs CMake 3.20 or later. `pip install cmake` has one.")
  return()
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.31)

# This file is in PREFIX/lib/pythonX.Y/site-packages/om2rt/_c/cmake/package.
get_filename_component(_om2rt_root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
get_filename_component(_om2rt_prefix "${_om2rt_root}/../../../../.." ABSOLUTE)
find_program(OM2RT_EXECUTABLE om2rt PATHS "${_om2rt_prefix}/bin" NO_DEFAULT_PATH)
find_program(OM2RT_EXECUTABLE om2rt DOC "The om2rt command")
if(NOT OM2RT_EXECUTABLE)
  set(om2rt_FOUND FALSE)
  set(om2rt_NOT_FOUND_MESSAGE "The om2rt command was not found. Set OM2RT_EXECUTABLE to it.")
endif()

if(NOT TARGET om2rt::runtime)
  add_library(om2rt::headers INTERFACE IMPORTED)
  target_include_directories(om2rt::headers INTERFACE "${_om2rt_root}/wrappers/include")
  add_library(om2rt::runtime STATIC IMPORTED)
  set_target_properties(om2rt::runtime PROPERTIES
                        IMPORTED_LOCATION "${_om2rt_root}/lib/libom2rt_runtime.a")
  target_link_libraries(om2rt::runtime INTERFACE om2rt::headers m ${CMAKE_DL_LIBS})
endif()
unset(_om2rt_root)
unset(_om2rt_prefix)

# Refuses wrong arguments of the calling function. The others name those that it needs.
macro(_om2rt_check_arguments caller)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller} does not take ${arg_UNPARSED_ARGUMENTS}. Check the spelling.")
  endif()
  foreach(keyword IN ITEMS ${ARGN} ${arg_KEYWORDS_MISSING_VALUES})
    if("${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "${caller} needs a value for ${keyword}.")
    endif()
  endforeach()
endmacro()

# Appends --option=VALUE to `words`, for each value of a keyword.
macro(_om2rt_pass keyword option)
  foreach(value IN LISTS arg_${keyword})
    string(REPLACE ";" "$<SEMICOLON>" value "${value}")
    list(APPEND words "${option}=${value}")
  endforeach()
endmacro()

function(om2rt_add_module target)
  cmake_parse_arguments(PARSE_ARGV 1 arg FREEZE "SOURCE;CLASS;STEP;OUTPUT_DIRECTORY"
                        "LIBRARIES;SET;KEEP")
  _om2rt_check_arguments(om2rt_add_module SOURCE)
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${target}")
  endif()
  get_filename_component(folder "${arg_OUTPUT_DIRECTORY}" ABSOLUTE
                         BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(source "${arg_SOURCE}" ABSOLUTE)
  if(source MATCHES "\\.mo$")
    set(depends "${source}") # which another rule may generate
  else()
    set(depends "")
    if(NOT EXISTS "${source}")
      set(source "${arg_SOURCE}") # a class in a library
    endif()
  endif()

  set(words "")
  foreach(library IN LISTS arg_LIBRARIES)
    get_filename_component(library "${library}" ABSOLUTE)
    list(APPEND words -L "${library}")
  endforeach()
  _om2rt_pass(SET --set)
  _om2rt_pass(KEEP --keep)
  _om2rt_pass(STEP --step)
  if(arg_FREEZE)
    list(APPEND words --freeze)
  endif()

  # Make does not notice a changed command by itself, so the command is also a file.
  set(own "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.om2rt")
  file(GENERATE OUTPUT "${own}/command.txt" CONTENT "${source};${arg_CLASS};${words}")
  set(link "${folder}/lib${target}.so")
  add_custom_command(
    OUTPUT "${folder}/module.so"
    BYPRODUCTS "${link}" "${folder}/places.h"
    COMMAND "${OM2RT_EXECUTABLE}" build "${source}" ${arg_CLASS} ${words} -o "${folder}"
            --depfile "${own}/sources.d"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink module.so "${link}"
    DEPENDS ${depends} "${own}/command.txt" "${OM2RT_EXECUTABLE}"
    DEPFILE "${own}/sources.d"
    COMMENT "Building the module ${target}"
    VERBATIM)

  add_library(${target}_library SHARED IMPORTED GLOBAL)
  set_target_properties(${target}_library PROPERTIES IMPORTED_LOCATION "${link}"
                        IMPORTED_NO_SONAME TRUE)
  add_library(${target} INTERFACE "${folder}/module.so")
  target_include_directories(${target} INTERFACE "${folder}")
  target_link_libraries(${target} INTERFACE ${target}_library om2rt::runtime)
  set_target_properties(${target} PROPERTIES OM2RT_MODULE_DIRECTORY "${folder}")
endfunction()

function(om2rt_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODULE;REFERENCE;SOLVER;STEP;TOLERANCE;INPUT" SET)
  _om2rt_check_arguments(om2rt_add_test MODULE REFERENCE)
  if(TARGET "${arg_MODULE}")
    get_target_property(folder "${arg_MODULE}" OM2RT_MODULE_DIRECTORY)
  else()
    set(folder "")
  endif()
  if(NOT folder)
    message(FATAL_ERROR "${arg_MODULE} is no module. Make it with om2rt_add_module first.")
  endif()
  foreach(keyword IN ITEMS REFERENCE INPUT)
    if(arg_${keyword})
      get_filename_component(arg_${keyword} "${arg_${keyword}}" ABSOLUTE)
    endif()
  endforeach()

  set(words "")
  _om2rt_pass(REFERENCE --reference)
  _om2rt_pass(INPUT --input)
  _om2rt_pass(SOLVER --solver)
  _om2rt_pass(STEP --step)
  _om2rt_pass(TOLERANCE --tolerance)
  _om2rt_pass(SET --set)
  add_test(NAME "${name}" COMMAND "${OM2RT_EXECUTABLE}" simulate "${folder}" ${words})
endfunction()

cmake_policy(POP)
