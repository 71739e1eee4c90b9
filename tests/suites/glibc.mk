# Builds glibc's pthread tests against the installed glibc. It runs in nptl/ of the unpacked source.
# The lists of tests, and their flags, modules and arguments, come from glibc's own makefiles.

here := $(dir $(lastword $(MAKEFILE_LIST)))
objpfx := $(abspath ../../bin)/
build-shared := yes
libpthread-routines-var := routines
have-GLIBC_2.33 := yes
have-z-execstack := yes
have-cxx-thread_local := yes
build-hardcoded-path-in-tests := yes
CFLAGS-printers-tests := -O0 -g

include ../support/Makefile Makefile ../sysdeps/pthread/Makefile

# glibc runs this one with librt's tests.
tests += tst-timer

MAKEFLAGS += --no-builtin-rules
.SECONDARY:
.SECONDEXPANSION:
vpath %.c ../sysdeps/pthread ../support

stand-ins := $(patsubst %,$(objpfx)include/%.h,\
  atomic config descr elf/dl-tunables internal-signals pthreadP pthreaddef shlib-compat sysdep)
private-folders := include support sysdeps/pthread sysdeps/x86_64 sysdeps/x86 sysdeps/nptl \
  sysdeps/generic sysdeps/unix/sysv/linux
flags = -O2 -w -pthread -U_FORTIFY_SOURCE -D_GNU_SOURCE -include config.h \
  -I$(objpfx)include -I.. -idirafter . $(private-folders:%=-idirafter ../%) \
  $(CPPFLAGS-$(<F)) $(CFLAGS-$(<F))
compile = $(CC) -std=gnu11 -fgnu89-inline $(flags) -c $< -o $@
link = -pthread -o $@ $(filter %.o %.so,$^) $(LDFLAGS-$(@F)) $(LDLIBS-$(@F)) -Wl,-rpath,$(objpfx)

$(stand-ins): $(here)glibc_internals.h $(here)glibc.mk
	mkdir -p $(@D) && cp $< $@

$(objpfx)%.o: %.c $(stand-ins)
	$(compile)

$(objpfx)%.os: %.c $(stand-ins)
	$(compile) -fPIC -DPIC -DSHARED

$(objpfx)%.o: %.cc $(stand-ins)
	$(CXX) $(flags) -c $< -o $@

# No pthread test needs these, and most of them need more of glibc's internals.
unneeded := resolv_% %time64 check_% support_format_% support_chroot blob_repeat \
  support_descriptors
CFLAGS-support_paths.c := $(patsubst %,-D%_PATH=\"$(objpfx)\",SRCDIR OBJDIR OBJDIR_ELF_LDSO \
  INSTDIR LIBDIR BINDIR SBINDIR SLIBDIR ROOTSBINDIR COMPLOCALEDIR)
support := $(objpfx)libsupport.a
$(support): $(patsubst %,$(objpfx)%.o,$(filter-out $(unneeded),$(libsupport-routines)))
	$(AR) rcs $@ $^

$(modules-names:%=$(objpfx)%.so): %.so: %.os
	$(CC) -shared $< $(link)

all-tests := $(sort $(tests) $(tests-internal) $(tests-container) $(xtests))
$(all-tests:%=$(objpfx)%): %: %.o $(support)
	$(CXX) $(link) $(support) -lm

# TEST.out depends on the modules that the test loads.
$(all-tests:%=%.built): %.built: $(objpfx)% $(objpfx)%.out
$(objpfx)%.out: ;
# glibc's rule for this one would run it.
$(objpfx)tst-cleanup0.out: make-test-out := true
$(objpfx)tst-cleanup0.out: evaluate-test :=

$(objpfx)tst-pthread-gdb-attach.out: $(objpfx)nptl_db
$(objpfx)nptl_db: | $(stand-ins)
	ln -s $(dir $(realpath $(shell $(CC) -print-file-name=libthread_db.so))) $@

# A line for each test: its name, whether it is static, its variables and its arguments.
describe-one = $(1)|$(filter $(1),$(tests-static) $(xtests-static))|$($(1)-ENV)|$($(1)-ARGS)
describe: host-test-program-cmd = $(objpfx)$(test)
describe:
	@: $(foreach test,$(all-tests),$(info $(call describe-one,$(test))))
