# Gives oclinalg::oclinalg, the shared library. The component `static` adds oclinalg::static, which
# needs the development files of what the library links.
include(${CMAKE_CURRENT_LIST_DIR}/oclinalg-targets.cmake)

foreach(oclinalg_component IN LISTS oclinalg_FIND_COMPONENTS)
    if(oclinalg_component STREQUAL "static")
        include(CMakeFindDependencyMacro)
        find_dependency(OpenCL)
        find_dependency(Threads)
        find_dependency(PkgConfig)
        pkg_check_modules(OCLA_NEEDS QUIET IMPORTED_TARGET clblast libxxhash jansson)
        set(oclinalg_static_FOUND ${OCLA_NEEDS_FOUND})
    endif()
    if(oclinalg_FIND_REQUIRED_${oclinalg_component} AND NOT oclinalg_${oclinalg_component}_FOUND)
        set(oclinalg_FOUND FALSE)
        set(oclinalg_NOT_FOUND_MESSAGE
            "The only component is `static`, and it needs CLBlast, xxHash and Jansson.")
    endif()
endforeach()
if(oclinalg_static_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/oclinalg_static-targets.cmake)
endif()
