# Makes the targets that follow use the C library in CMAKE_SYSROOT, if there is one.
if(CMAKE_SYSROOT)
  # Debian's gcc would look in its own system's folders first.
  add_link_options("-B${CMAKE_SYSROOT}/usr/lib64")
  add_compile_options("-isystem${CMAKE_CURRENT_LIST_DIR}/old_glibc")
endif()
