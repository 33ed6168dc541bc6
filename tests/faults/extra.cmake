target_link_options(test-faults PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
target_link_libraries(test-faults PRIVATE ${CMAKE_DL_LIBS})
# The program defines the OpenCL functions, so the linker sees no need for the loader.
target_link_options(test-faults PRIVATE LINKER:--no-as-needed)
