# fake_driver.c stands between the library and these calls.
foreach(call clGetPlatformIDs clGetDeviceIDs clGetDeviceInfo clCreateProgramWithSource
        clGetKernelWorkGroupInfo)
    target_link_options(test-context PRIVATE LINKER:--wrap=${call})
endforeach()
