find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)

# Needs no device. Whoever links it also links oclinalg, for ocla_dtype_size and ocla_dtype_name.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(oclinalg_io STATIC ${sources})
target_include_directories(oclinalg_io
    PUBLIC .. ${PROJECT_SOURCE_DIR}/include PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(oclinalg_io PRIVATE ${CSV_LIBRARY} Threads::Threads m)
set_source_files_properties(array.c PROPERTIES COMPILE_DEFINITIONS _DEFAULT_SOURCE) # madvise
