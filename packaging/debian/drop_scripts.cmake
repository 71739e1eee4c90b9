# CPack gives a package with a library and no scripts some that call ldconfig. The plugin needs none.
set(packages ${CPACK_PACKAGE_FILES})
list(FILTER packages INCLUDE REGEX "/ferry-plugin_[^/]*$")
foreach(package ${packages})
  set(tree ${package}.tree)
  execute_process(COMMAND dpkg-deb --raw-extract ${package} ${tree} COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE ${tree}/DEBIAN/postinst ${tree}/DEBIAN/postrm)
  execute_process(COMMAND chmod 755 ${tree} ${tree}/DEBIAN COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip --build ${tree} ${package}
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endforeach()
