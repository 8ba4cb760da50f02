# Neither of these knows an FMU. An import copies them into a module's folder, beside a table.
add_library(om2rt_fmu OBJECT calls.c cosimulation.c exchange.c fmu.c library.c openmodelica.c
                             state.c table.c values.c wire.c)
add_library(fmu_module MODULE module.c remote.c)
add_executable(fmu_process process.c)
foreach(target om2rt_fmu fmu_module fmu_process)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 PREFIX "")
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -O2)
endforeach()
foreach(target fmu_module fmu_process)
  target_link_libraries(${target} PRIVATE om2rt_fmu m Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
install(TARGETS fmu_module fmu_process DESTINATION om2rt/_c/lib)
