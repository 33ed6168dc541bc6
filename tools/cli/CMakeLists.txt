pkg_check_modules(CLI_NEEDS REQUIRED IMPORTED_TARGET popt jansson)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(oclinalg-cli ${sources})
set_target_properties(oclinalg-cli PROPERTIES OUTPUT_NAME oclinalg)
target_link_libraries(oclinalg-cli PRIVATE oclinalg_io oclinalg PkgConfig::CLI_NEEDS OpenCL::OpenCL
    Threads::Threads m)
