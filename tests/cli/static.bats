#!/usr/bin/env bats
load helpers

@test "a static build links and runs" {
    # The release build's objects are reused, so this only links.
    env -u MAKEFLAGS make -s -C "$ROOT" BIN="$PWD/static" LDFLAGS=-static
    for program in static/*; do
        readelf -l "$program" >segments
        run -1 grep INTERP segments
        "$program" --version | holds flamekit
    done
    gzip -c "$SCRIPT/rust.perf" | static/fold | same_as cat "$SCRIPT/rust.folded"
    static/fold "$FOLDED/utf16.folded" | gives 'main;parse 60' 'main;reply 40'
    static/flame "$SCRIPT/rust.perf" | same_as flame "$SCRIPT/rust.perf"
}
