# ci/fuzz links these with libFuzzer. Here they are only compiled, so that they keep up with the code.
add_library(fuzz_targets OBJECT files.c einsum.c)
target_link_libraries(fuzz_targets PRIVATE oclinalg_io oclinalg_objects)
