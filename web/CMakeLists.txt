# Bundles the dashboard into the wheel.
find_package(Python REQUIRED COMPONENTS Interpreter)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT dist/index.html
  COMMAND Python::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/build.py" "${CMAKE_CURRENT_BINARY_DIR}"
  DEPENDS ${sources} build.py index.html view.html package-lock.json vite.config.ts
  COMMENT "Building the dashboard"
  VERBATIM)
add_custom_target(dashboard ALL DEPENDS dist/index.html)
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/dist/" DESTINATION om2rt/_web)
