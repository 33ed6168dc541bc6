pkg_check_modules(BENCH_NEEDS IMPORTED_TARGET openblas lapacke clblast jansson popt)
if(NOT BENCH_NEEDS_FOUND)
    message(STATUS "oclinalg-bench is left out: it needs OpenBLAS and LAPACKE")
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(oclinalg-bench ${sources})
target_include_directories(oclinalg-bench PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(oclinalg-bench PRIVATE
    oclinalg::oclinalg PkgConfig::BENCH_NEEDS OpenCL::OpenCL m)

# The program holds the text of the script that it starts.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runners/peer.py)
file(READ runners/peer.py script HEX)
string(REGEX REPLACE "(..)" "0x\\1," script "${script}")
file(CONFIGURE OUTPUT peer.py.inc CONTENT "${script}0\n")

option(OCLA_BENCH_CUDA "Time cuBLAS and cuSOLVER too, if the CUDA toolkit is found" ON)
if(OCLA_BENCH_CUDA)
    find_package(CUDAToolkit QUIET)
endif()
if(OCLA_BENCH_CUDA AND TARGET CUDA::cusolver)
    target_compile_definitions(oclinalg-bench PRIVATE WITH_CUDA)
    target_link_libraries(oclinalg-bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cusolver)
endif()
