# install, install-aliases, uninstall, dist and deb.
PREFIX ?= /usr/local
# Only bash expands a tilde after an equals sign.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
# Another folder keeps the aliases off PATH until a user puts it there.
ALIASDIR ?= $(BINDIR)
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

VERSION := $(shell sed -n 's/.*FLAMEKIT_VERSION "\(.*\)"/\1/p' lib/cli/options.h)
NAMES := stackfold flame difffold foldtop
INSTALLED := $(NAMES) $(if $(PERF_LIBS),stackrec)
# Each alias is NAME=PROGRAM, and then :OPTION for each option that it implies.
ALIAS_TABLE := \
	fold=stackfold \
	stackcollapse-perf.pl=stackfold:--no-demangle \
	stackcollapse-jstack.pl=stackfold:--jstack-spellings:--format:jstack:--as-printed:--label:activity=running \
	stackcollapse-gdb.pl=stackfold:--format:gdb:--as-printed:--no-comm \
	stackcollapse-bpftrace.pl=stackfold:--format:bpftrace:--as-printed \
	stackcollapse-stap.pl=stackfold:--format:stack-counts:--as-printed:--no-demangle \
	stackcollapse.pl=stackfold:--format:stack-counts:--as-printed:--no-demangle \
	stackcollapse-recursive.pl=stackfold:--format:folded:--as-printed:--no-diff:--recursion \
	flamegraph.pl=flame:--default-countname:samples \
	difffolded.pl=difffold
ALIASES := $(foreach alias,$(ALIAS_TABLE),$(firstword $(subst :, ,$(alias))))
SHIPPED := $(FOLDERS) record bench completions debian docs examples man testdata tests .ci .clang-format \
	.clang-tidy CHANGELOG.md LICENSE Makefile README.md eslint.config.js install.mk package-lock.json package.json \
	quickstart tsconfig.json

.PHONY: install install-programs install-aliases uninstall dist deb

install-programs: all
	install -d $(foreach folder,BINDIR BASHDIR ZSHDIR FISHDIR,'$(DESTDIR)$($(folder))') '$(DESTDIR)$(MANDIR)/man1'
	install $(addprefix $(BIN)/,$(INSTALLED)) '$(DESTDIR)$(BINDIR)'
	install -m 644 $(INSTALLED:%=man/%.1) '$(DESTDIR)$(MANDIR)/man1'
	install -m 644 completions/_flamekit '$(DESTDIR)$(ZSHDIR)'
	install -m 644 completions/flamekit.bash '$(DESTDIR)$(BASHDIR)/stackfold'
	install -m 644 completions/flamekit.fish '$(DESTDIR)$(FISHDIR)/stackfold.fish'
	for name in $(filter-out stackfold,$(INSTALLED)); do \
		ln -sf stackfold '$(DESTDIR)$(BASHDIR)'/$$name && ln -sf stackfold.fish '$(DESTDIR)$(FISHDIR)'/$$name.fish || exit; \
	done

install: install-programs
	@echo 'The system has a fold of its own, so ours is stackfold. `make install-aliases` adds the name fold,'
	@echo 'and flamegraph.pl, difffolded.pl and the stackcollapse scripts that docs/migrating.md lists.'

# The .pl aliases are scripts, because `perl NAME` cannot run a binary. The others are links.
SCRIPT_ALIASES := $(foreach alias,$(ALIAS_TABLE),$(if $(findstring .pl=,$(alias)),$(alias)))
ALIAS_MARK := \# This is an alias that flamekit installed.

# Both sh and perl can run this. Without its name in the first line, perl would start sh with its own
# switches, such as -w. The matches are for -T, which trusts only what a pattern has matched.
define ALIAS_SCRIPT
#!/usr/bin/env -S /bin/sh # or perl
$(ALIAS_MARK)
eval 'self=$$(readlink -f -- "$$0"); exec "$${self%%/*}/%s"/%s "$$@"'
    if 0;
%%ENV = map { /(.*)/s } %%ENV;
exec map { /(.*)/s } "/bin/sh", "--", $$0, @ARGV;

endef
alias_path = '$(DESTDIR)$(ALIASDIR)'/$${pair%%=*}

# Whether the alias in $$pair is a link or a script that install-aliases made, in any release.
is_ours = if [ -L $(alias_path) ]; then [ "$$(basename "$$(readlink $(alias_path))")" = $${pair\#*=} ]; \
	else [ -f $(alias_path) ] && [ "$$(sed -n '2{p;q}' $(alias_path))" = '$(ALIAS_MARK)' ]; fi

install-aliases: export SCRIPT_FORMAT = $(ALIAS_SCRIPT)
install-aliases: install-programs
	@for pair in $(ALIASES); do \
		if { [ -e $(alias_path) ] || [ -L $(alias_path) ]; } && ! { $(is_ours); }; then \
			echo "$(DESTDIR)$(ALIASDIR)/$${pair%=*} is not flamekit's and stays; set ALIASDIR to a folder earlier on PATH" >&2; exit 1; \
		fi; \
	done
	install -d '$(DESTDIR)$(ALIASDIR)'
	for pair in $(filter-out $(SCRIPT_ALIASES),$(ALIAS_TABLE)); do \
		ln -sfr '$(DESTDIR)$(BINDIR)'/$${pair#*=} $(alias_path) || exit; \
	done
	folder=$$(realpath --relative-to='$(DESTDIR)$(ALIASDIR)' '$(DESTDIR)$(BINDIR)' | sed 's/["$$`\\]/\\&/g') && for pair in $(SCRIPT_ALIASES); do \
		rm -f $(alias_path) && \
		printf "$$SCRIPT_FORMAT" "$$folder" "$$(echo "$${pair#*=}" | tr : ' ')" >$(alias_path) && \
		chmod 755 $(alias_path) || exit; \
	done
ifeq ($(ALIASDIR),$(BINDIR))
	umask 022 && printf '#compdef %s\n_flamekit "$$@"\n' '$(ALIASES)' >'$(DESTDIR)$(ZSHDIR)/_flamekit_aliases'
	umask 022 && for pair in $(ALIASES); do \
		ln -sf stackfold '$(DESTDIR)$(BASHDIR)'/$${pair%=*} && \
		echo "complete -c $${pair%=*} -w $${pair#*=}" >'$(DESTDIR)$(FISHDIR)'/$${pair%=*}.fish || exit; \
	done
endif

uninstall:
	for pair in $(ALIASES); do \
		! { $(is_ours); } || rm -f '$(DESTDIR)$(ALIASDIR)'/$${pair%=*} '$(DESTDIR)$(BASHDIR)'/$${pair%=*} '$(DESTDIR)$(FISHDIR)'/$${pair%=*}.fish || exit; \
	done
	for name in $(NAMES) stackrec; do \
		rm -f '$(DESTDIR)$(BINDIR)'/$$name '$(DESTDIR)$(MANDIR)'/man1/$$name.1 '$(DESTDIR)$(BASHDIR)'/$$name '$(DESTDIR)$(FISHDIR)'/$$name.fish || exit; \
	done
	rm -f '$(DESTDIR)$(ZSHDIR)'/_flamekit '$(DESTDIR)$(ZSHDIR)'/_flamekit_aliases

dist:
	mkdir -p build
	tar -czf build/flamekit-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--transform 's,^,flamekit-$(VERSION)/,' $(SHIPPED)

# Built from the tarball, so that it proves the tarball whole. It has stackrec if `make` would.
deb: dist
	rm -rf build/deb && mkdir build/deb && tar -xzf build/flamekit-$(VERSION).tar.gz -C build/deb
	cd build/deb/flamekit-$(VERSION) && env -u MAKEFLAGS LIBPERF='$(abspath $(LIBPERF))' dpkg-buildpackage -b -us -uc
	cp build/deb/flamekit_$(VERSION)_*.deb build
