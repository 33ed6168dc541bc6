# A project that uses oclinalg from outside: installed, or fetched from the git URL in FETCH_FROM.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C CXX)

if(FETCH_FROM)
    include(FetchContent)
    FetchContent_Declare(oclinalg GIT_REPOSITORY ${FETCH_FROM} GIT_TAG main)
    FetchContent_MakeAvailable(oclinalg)
else()
    find_package(oclinalg 0.1 REQUIRED COMPONENTS static)
endif()

add_executable(shared consumer.c)
target_link_libraries(shared PRIVATE oclinalg::oclinalg)
add_executable(static consumer.c)
target_link_libraries(static PRIVATE oclinalg::static)

configure_file(consumer.c consumer.cpp COPYONLY)
add_executable(from_cpp consumer.cpp)
target_link_libraries(from_cpp PRIVATE oclinalg::oclinalg)

enable_testing()
foreach(program shared static from_cpp)
    add_test(NAME ${program} COMMAND ${program})
endforeach()
