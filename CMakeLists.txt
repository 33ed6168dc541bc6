cmake_minimum_required(VERSION 3.20)
file(STRINGS include/oclinalg/core.h version REGEX "define OCLA_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(oclinalg VERSION ${version} LANGUAGES C
    DESCRIPTION "Dense linear algebra on any OpenCL device")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(top_level ON)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
else()
    set(top_level OFF)
endif()
option(OCLA_BUILD_TOOLS "Build the tool, the benchmark and the examples" ${top_level})
option(OCLA_BUILD_TESTS "Build the tests" ${top_level})
option(OCLA_INSTALL "Define the installation and the package" ${top_level})
option(OCLA_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_XOPEN_SOURCE=700 CL_TARGET_OPENCL_VERSION=120)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes
        -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wcast-qual -Wwrite-strings
        $<$<BOOL:${OCLA_WERROR}>:-Werror>)
endif()

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OCLA_NEEDS REQUIRED IMPORTED_TARGET clblast libxxhash jansson)
set(needs PkgConfig::OCLA_NEEDS OpenCL::OpenCL Threads::Threads m)

# Turns every file below src/FOLDER into an entry of the C array SYMBOL.
function(embed folder symbol)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*)
    add_custom_command(OUTPUT ${symbol}.c DEPENDS ${files} cmake/Embed.cmake VERBATIM
        COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/src/${folder} -DSYMBOL=${symbol}
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
endfunction()
embed(cl embedded_kernels)
embed(profiles embedded_profiles)

# The tests link these objects directly, to reach the layers below the API.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/host/*.c)
add_library(oclinalg_objects OBJECT ${sources} embedded_kernels.c embedded_profiles.c)
set_target_properties(oclinalg_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(oclinalg_objects PUBLIC include src/host src/cl)
target_link_libraries(oclinalg_objects PUBLIC ${needs})

# Until 1.0, every minor version may change the ABI.
add_library(oclinalg SHARED)
add_library(oclinalg::oclinalg ALIAS oclinalg)
set_target_properties(oclinalg PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(oclinalg PRIVATE oclinalg_objects)

# An archive ignores visibility. So the objects are joined into one, whose hidden names are then
# made local, and cannot collide with a program's own.
add_custom_command(OUTPUT oclinalg.o DEPENDS oclinalg_objects $<TARGET_OBJECTS:oclinalg_objects>
    COMMAND ${CMAKE_LINKER} -r -o oclinalg.o $<TARGET_OBJECTS:oclinalg_objects>
    COMMAND "$<$<NOT:$<PLATFORM_ID:Darwin>>:${CMAKE_OBJCOPY};--localize-hidden;oclinalg.o>"
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(oclinalg_static STATIC ${PROJECT_BINARY_DIR}/oclinalg.o)
add_library(oclinalg::static ALIAS oclinalg_static)
set_target_properties(oclinalg_static PROPERTIES
    OUTPUT_NAME oclinalg EXPORT_NAME static LINKER_LANGUAGE C)
target_link_libraries(oclinalg_static PRIVATE ${needs})

foreach(library oclinalg oclinalg_static)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

if(OCLA_BUILD_TOOLS OR OCLA_BUILD_TESTS)
    add_subdirectory(tools)
endif()
if(OCLA_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(OCLA_INSTALL)
    include(cmake/Install.cmake)
endif()
