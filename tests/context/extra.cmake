# fake_driver.c stands between the library and these calls.
foreach(call clGetPlatformIDs clGetDeviceIDs clGetDeviceInfo clCreateProgramWithSource)
    target_link_options(test-context PRIVATE LINKER:--wrap=${call})
endforeach()
