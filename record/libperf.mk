# make libperf: for distributions that do not package it, builds libperf from their linux-source package.
LINUX_SOURCE ?= $(lastword $(sort $(wildcard /usr/src/linux-source-*.tar.*)))

.PHONY: libperf
libperf: $(LIBPERF)/libperf.pc

# Its own build takes neither our flags nor our jobs, and needs no warnings to be errors.
$(LIBPERF)/libperf.pc:
	@test -n '$(LINUX_SOURCE)' || { echo 'install the package linux-source, or set LINUX_SOURCE to a kernel tarball' >&2; exit 1; }
	rm -rf $(@D) && mkdir -p $(@D)
	tar -xf $(LINUX_SOURCE) -C $(@D) --strip-components=1 --wildcards --no-wildcards-match-slash \
		$(patsubst %,'*/tools/%',lib include arch build scripts)
	for library in api perf; do \
		env -u MAKEFLAGS -u CFLAGS -u CPPFLAGS -u LDFLAGS make -s -C $(@D)/tools/lib/$$library WERROR=0 \
			EXTRA_CFLAGS='-O2 -w' >$(@D)/build.log 2>&1 || { cat $(@D)/build.log >&2; exit 1; }; \
	done
	printf '%s\n' 'Name: libperf' 'Description: from linux-source' 'Version: 0' \
		'Cflags: -I$${pcfiledir}/tools/lib/perf/include' \
		'Libs: $${pcfiledir}/tools/lib/perf/libperf.a $${pcfiledir}/tools/lib/api/libapi.a' >$@
