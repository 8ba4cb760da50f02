cmake_minimum_required(VERSION 3.20)
project(om2rt LANGUAGES C)

add_subdirectory(wrappers)

# Modules and solver plug-ins are built on the user's machine from these.
install(DIRECTORY wrappers cmake DESTINATION om2rt/_c)
