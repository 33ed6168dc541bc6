# The installed tree, which may be moved, and the .deb that CPack makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/oclinalg)

install(DIRECTORY include/oclinalg TYPE INCLUDE)
foreach(library oclinalg oclinalg_static)
    install(TARGETS ${library} EXPORT ${library} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${library} NAMESPACE oclinalg:: DESTINATION ${cmake_folder}
        FILE ${library}-targets.cmake)
endforeach()
write_basic_package_version_file(oclinalg-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/oclinalg-config.cmake ${PROJECT_BINARY_DIR}/oclinalg-config-version.cmake
    DESTINATION ${cmake_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN OCLA_NEEDS_LDFLAGS " " private_libraries)
configure_file(cmake/oclinalg.pc.in oclinalg.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/oclinalg.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(OCLA_BUILD_TOOLS)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(oclinalg-cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
    install(TARGETS oclinalg-cli)
endif()
install(DIRECTORY docs/ TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The oclinalg project")
set(CPACK_PACKAGE_DESCRIPTION "Products, einsum, reductions, norms and least squares on arrays of any rank.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-opencl-dev, libclblast-dev, libxxhash-dev, libjansson-dev")
include(CPack)
