# Each file is a whole program, example-NAME, that checks its own result. tests/cli runs them.
add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example-${name} ${source})
    target_link_libraries(example-${name} PRIVATE oclinalg OpenCL::OpenCL m)
    add_dependencies(examples example-${name})
endforeach()
