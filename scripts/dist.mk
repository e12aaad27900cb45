# The Makefile of the tarball, whose programs are already built.
#
# make install    into PREFIX (default /usr/local), under DESTDIR; make uninstall undoes it

export PREFIX DESTDIR
.PHONY: all install uninstall

all:
	@scripts/setup --built >/dev/null

install:
	@toolkit=$$(scripts/setup --built) && scripts/install . "$$toolkit"

uninstall:
	@scripts/install --undo
