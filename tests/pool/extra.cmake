add_executable(stress-threads EXCLUDE_FROM_ALL pool/tsan/main.c pool/stress.c)
target_link_libraries(stress-threads PRIVATE test_support oclinalg_objects)
