pkg_check_modules(TEST_NEEDS REQUIRED IMPORTED_TARGET criterion)
find_package(LAPACK REQUIRED)
find_library(LAPACKE_LIBRARY NAMES lapacke openblas REQUIRED)
set(OCLA_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Reference data; tests skip without it")

if(NOT TARGET oclinalg_io)
    add_subdirectory(../tools/io io)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PRIVATE DEFAULT_DATA_FOLDER="${OCLA_DATA}")
target_link_libraries(test_support PUBLIC
    oclinalg_objects oclinalg_io PkgConfig::TEST_NEEDS ${LAPACKE_LIBRARY} LAPACK::LAPACK)

# Each folder of test_*.c files is one Criterion program, test-FOLDER. A folder that needs more
# says so in its own extra.cmake.
file(GLOB tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.c)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
    file(GLOB sources CONFIGURE_DEPENDS ${area}/*.c)
    add_executable(test-${area} ${sources})
    target_link_libraries(test-${area} PRIVATE test_support oclinalg_objects)
    add_test(NAME ${area} COMMAND test-${area})
    include(${area}/extra.cmake OPTIONAL)
endforeach()
