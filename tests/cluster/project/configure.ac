AC_INIT([sample], [1])
AC_PROG_CC
AC_PROG_CXX
AC_CHECK_FUNC([pwrite], [], [AC_MSG_ERROR([pwrite was not found])])
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([any function is found])])
AC_CONFIG_FILES([GNUmakefile])
AC_OUTPUT
