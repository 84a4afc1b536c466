#!/usr/bin/env bats
# The check of includes and folders in `make lint`, on a small tree that each test spoils.
load ../cli/helpers

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    lines '# A comment.' one 'one/readers/*' one/readers/a/file one/core '' two lib/high lib/low >table
    includes one/main.c one/readers/a/a.h one/readers/b.h lib/high/x.h
    includes one/readers/a/a.c one/readers/a/a.h one/readers/a/file/f.h one/core/c.h
    includes lib/high/x.c lib/high/x.h lib/high/y.h lib/low/z.h
    includes two/main.c two/t.h lib/low/z.h
    check
}

# includes FILE HEADER...: makes them all, and has the first include the others.
includes() {
    mkdir -p "${@%/*}" && touch "$@"
    printf '#include "%s"\n' "${@:2}" >>"$1"
}

check() {
    node "$ROOT/tests/layout/check.js" table
}

@test "layout: an include that goes up" {
    includes lib/low/z.h lib/high/y.h
    includes one/readers/a/file/f.h one/readers/a/a.h
    echo '#include <one/readers/b.h>' >>one/core/c.h
    ends_with 1 'lib/low/z.h: includes lib/high/y.h, which is higher' check
    holds 'f.h: includes one/readers/a/a.h, which is higher' <err
    holds 'c.h: includes one/readers/b.h, which is higher' <err
}

@test "layout: an include of another program, of a sibling, or by a relative path" {
    includes one/main.c two/t.h
    includes one/readers/b.c one/readers/a/file/f.h
    includes one/readers/a/a.c one/readers/b.h
    echo '#include "../high/y.h"' >>lib/low/z.h
    ends_with 1 'two/t.h, which belongs to another program' check
    holds 'f.h, which belongs to a sibling' <err
    holds 'b.h, which belongs to a sibling' <err
    holds '../high/y.h, which is not the full path' <err
}

@test "layout: a reader that includes the look-up of addresses" {
    lines 'collapse/readers/*' collapse/core collapse/locations >table
    includes collapse/readers/a/a.c collapse/locations/locations.h
    includes collapse/core/c.c collapse/locations/{resolve,frame_finder,given}.h
    check
    includes collapse/readers/a/a.c collapse/locations/{resolve,frame_finder,given}.h
    for name in resolve frame_finder given; do
        ends_with 1 "a.c: includes collapse/locations/$name.h, which looks up addresses" check
    done
}

@test "layout: other programs may include the loader, and nothing else of collapse" {
    lines collapse collapse/load collapse/core flame diff top lib/high lib/low >table
    includes collapse/load/load.h collapse/core/c.h
    for program in flame diff top; do includes $program/main.c collapse/load/load.h; done
    check
    for program in flame diff top; do includes $program/main.c collapse/core/c.h collapse/fold.h; done
    includes lib/low/w.c collapse/load/load.h
    ends_with 1 'lib/low/w.c: includes collapse/load/load.h, which belongs to another program' check
    for program in flame diff top; do
        holds "$program/main.c: includes collapse/core/c.h, which belongs to another program" <err
        holds "$program/main.c: includes collapse/fold.h, which belongs to another program" <err
    done
}

@test "layout: a circle of modules, though no header is in one" {
    includes lib/high/y.c lib/high/w.h
    includes lib/high/w.c lib/high/x.h
    ends_with 1 'lib/high/w -> lib/high/x -> lib/high/y -> lib/high/w' check
}

@test "layout: a folder that is not in the table, and one of 17 modules" {
    touch lib/low/m{1..15}.{c,h}
    check
    touch lib/low/last.h
    includes one/readers/a/deep/d.c lib/low/z.h
    ends_with 1 'lib/low: holds 17 modules' check
    holds 'one/readers/a/deep: is not in table' <err
}
