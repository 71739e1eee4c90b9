# The installed tree is that of the build: the command finds ../lib and ../include from its own file.
# So the folders are fixed, and only the prefix can be chosen.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)

add_custom_target(product)
add_dependencies(product ferry ferry-preload ferry-api ferry-esca ferry-manual)

set_target_properties(ferry PROPERTIES EXPORT_NAME command)
set_target_properties(ferry-api PROPERTIES EXPORT_NAME ferry)
set_target_properties(ferry-esca PROPERTIES EXPORT_NAME esca)
install(TARGETS ferry ferry-api ferry-esca EXPORT ferry-targets
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS ferry-compiled ferry-interrupt DESTINATION lib)
install(TARGETS ferry-sites ferry-symbols ferry-preload DESTINATION lib/ferry)
install(FILES ${PROJECT_BINARY_DIR}/lib/libferry-preload.so.sites DESTINATION lib)
# A running server's children may load this at any moment, so it must appear whole.
install(CODE [[
  set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib")
  file(RENAME "${folder}/ferry/libferry-preload.so" "${folder}/libferry-preload.so")
  list(TRANSFORM CMAKE_INSTALL_MANIFEST_FILES REPLACE "/ferry/(libferry-preload.so)$" "/\\1")
]])
if(TARGET ferry-plugin)
  add_dependencies(product ferry-plugin)
  install(TARGETS ferry-plugin DESTINATION lib COMPONENT plugin)
endif()

install(DIRECTORY ../include/ DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
install(FILES completion/ferry.bash DESTINATION share/bash-completion/completions RENAME ferry)
install(FILES completion/ferry.fish DESTINATION share/fish/vendor_completions.d)
install(FILES completion/ferry.zsh DESTINATION share/zsh/site-functions RENAME _ferry)
install(DIRECTORY systemd DESTINATION share/ferry)
install(DIRECTORY ../docs DESTINATION share/doc/ferry)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION share/doc/ferry)

install(EXPORT ferry-targets NAMESPACE Ferry:: FILE FerryConfig.cmake DESTINATION lib/cmake/Ferry)
write_basic_package_version_file(FerryConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/FerryConfigVersion.cmake DESTINATION lib/cmake/Ferry)
configure_file(ferry.pc.in ferry.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ferry.pc DESTINATION lib/pkgconfig)

include(debian/packages.cmake)
