cmake_minimum_required(VERSION 3.20)
project(om2rt LANGUAGES C)

add_subdirectory(wrappers)
add_subdirectory(web)

# Modules and solver plug-ins are built on the user's machine from these.
install(DIRECTORY wrappers cmake modelica DESTINATION om2rt/_c)
configure_file(cmake/package/om2rtConfigVersion.cmake.in om2rtConfigVersion.cmake @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/om2rtConfigVersion.cmake"
        DESTINATION om2rt/_c/cmake/package)
