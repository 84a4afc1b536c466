#!/usr/bin/env bats
# Runs the `sh` blocks of the pages in docs/, with the demo as ./app.
load helpers

follow() {
    demo
    record true
    lines '#!/bin/sh' 'exec ./demo 0.3' >app && chmod +x app
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$ROOT/docs/$1" >commands
    [ -s commands ]
    HOME=$PWD bash -exo pipefail commands >printed
    xmllint --huge --noout ./*.svg
}

@test "docs: reading a profile" {
    follow reading.md
    holds is_prime <printed
}

@test "docs: CI" {
    follow ci.md
    holds Passed <report.md
}
