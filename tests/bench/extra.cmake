# The benchmark uses the shared library, and has names of its own that the library's objects have too.
set_target_properties(test-bench PROPERTIES LINK_LIBRARIES "bench_parts;PkgConfig::TEST_NEEDS")
