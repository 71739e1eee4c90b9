# `ferry`, and `ferry-plugin`, which alone depends on LLVM.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Ferry authors <maintainers@ferry.example>"
  CACHE STRING "The maintainer that the Debian packages name")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish.cmake)
set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/drop_scripts.cmake)
set(CPACK_FERRY_STRIP ${CMAKE_STRIP})

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "make servers spend less CPU on system calls")
# Left to itself, CPack treats a lone component as none.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME ferry)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "ferry-plugin, graphviz")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
"Put `ferry run --` in front of an unmodified server, and it serves the same
bytes with fewer system calls. It needs no kernel module and no root.

This package has the command, the runtime, the profiler and the C API.")
configure_file(${CMAKE_CURRENT_LIST_DIR}/shlibs.in shlibs @ONLY)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs
  ${CMAKE_CURRENT_LIST_DIR}/triggers ${CMAKE_CURRENT_LIST_DIR}/prerm
  ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/postrm)

set(CPACK_DEBIAN_PLUGIN_PACKAGE_NAME ferry-plugin)
set(CPACK_DEBIAN_PLUGIN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PLUGIN_PACKAGE_DEPENDS "ferry (= ${PROJECT_VERSION}), clang-${FERRY_LLVM_VERSION}")
set(CPACK_DEBIAN_PLUGIN_PACKAGE_SUGGESTS lld-${FERRY_LLVM_VERSION})
set(CPACK_DEBIAN_PLUGIN_DESCRIPTION
"This package has the LLVM plugin behind `ferry cc --cluster`, which merges a
program's reads and writes, and `ferry cc --interrupts`.")

include(CPack)
