# CPack runs this on the installed trees, to add what Debian's policy asks for.
set(source ${CMAKE_CURRENT_LIST_DIR}/../..)

function(compress)
  execute_process(COMMAND gzip --best --no-name ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(add_documents folder package)
  set(documents ${folder}/share/doc/${package})
  file(READ ${source}/LICENSE licence)
  file(WRITE ${documents}/copyright "${licence}")
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${documents}/changelog
    "${package} (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * See /usr/share/doc/ferry/NEWS.gz.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
  compress(${documents}/changelog)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${package}.lintian-overrides
    ${folder}/share/lintian/overrides/${package} COPYONLY)
endfunction()

# Code of these packages is linked in statically, so their notices go with it.
function(add_notices documents)
  file(APPEND ${documents}/copyright
    "\nThe binaries contain code of other projects. Their notices are in third-party/.\n")
  file(MAKE_DIRECTORY ${documents}/third-party)
  foreach(package libboost-math-dev libc6-dev libcli11-dev libfmt-dev libstdc++6 liburing-dev
      nlohmann-json3-dev)
    if(EXISTS /usr/share/doc/${package}/copyright)
      file(COPY_FILE /usr/share/doc/${package}/copyright ${documents}/third-party/${package})
      compress(${documents}/third-party/${package})
    endif()
  endforeach()
endfunction()

function(finish_runtime folder)
  set(documents ${folder}/share/doc/ferry)
  add_documents(${folder} ferry)
  add_notices(${documents})
  file(REMOVE ${documents}/LICENSE)
  file(RENAME ${documents}/CHANGELOG.md ${documents}/NEWS)
  file(GLOB_RECURSE pages ${folder}/share/man/*)
  compress(${documents}/NEWS ${pages})

  # postinst writes it, for the glibc that is there.
  file(REMOVE ${folder}/lib/libferry-preload.so.sites)

  file(RENAME ${folder}/share/zsh/site-functions ${folder}/share/zsh/vendor-completions)

  file(GLOB archives ${folder}/lib/*.a)
  execute_process(COMMAND ${CPACK_FERRY_STRIP} --strip-debug ${archives} COMMAND_ERROR_IS_FATAL ANY)

  # pkg-config leaves out the system's folders only if they are named plainly.
  file(READ ${folder}/lib/pkgconfig/ferry.pc text)
  string(REGEX REPLACE "^prefix=[^\n]*" "prefix=/usr" text "${text}")
  file(WRITE ${folder}/lib/pkgconfig/ferry.pc "${text}")
endfunction()

finish_runtime(${CPACK_TEMPORARY_DIRECTORY}/runtime/usr)
if(EXISTS ${CPACK_TEMPORARY_DIRECTORY}/plugin)
  add_documents(${CPACK_TEMPORARY_DIRECTORY}/plugin/usr ferry-plugin)
endif()
# Whatever the builder's umask.
execute_process(COMMAND chmod -R u+w,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
