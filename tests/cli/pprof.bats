#!/usr/bin/env bats
# Real pprof files, with `go tool pprof` as the judge.
load helpers

# go_subject NAME: builds ./NAME from tests/programs/NAME.go.
go_subject() {
    command -v go >/dev/null || skip "go is not installed"
    export GOCACHE=$BATS_RUN_TMPDIR/go-cache
    subject "$1" go_build "$ROOT/tests/programs/$1.go"
}

# go_build SOURCE -o PROGRAM
go_build() {
    go build "${@:2}" "$1"
}

# Starts a service at the address $SERVICE. It ends when it has served one connection.
go_service() {
    command -v curl >/dev/null || skip "curl is not installed"
    go_subject service
    read -r SERVICE < <(./service 2>service.err 3>&-)
    export SERVICE no_proxy=127.0.0.1
}

go_profiles() {
    go_subject profiles
    ./profiles 3
}

# go_top FILE UNIT COLUMN [OPTION]...
go_top() {
    go tool pprof -top -nodefraction=0 -symbolize=none -unit="$2" "${@:4}" "$1" |
        awk -v column="$3" '$2 ~ /%$/ && $5 ~ /%$/ && $column + 0 { sum[$6] += $column } END { for (name in sum) printf "%s %.0f\n", name, sum[name] }' | sort
}

# like_go FILE UNIT [OPTION]... <FOLDED: every function has the same own weight and the same in all.
like_go() {
    cat >folded
    [ -s folded ]
    by_function 3 <folded | same_as go_top "$1" "$2" 1 "${@:3}"
    by_function 4 <folded | same_as go_top "$1" "$2" 4 "${@:3}"
}

# go_list REGEX FILE
go_list() {
    go tool pprof -symbolize=none -list "$@"
}

@test "pprof: Go's six kinds equal go tool pprof -top" {
    go_profiles
    for kind in cpu:ns allocs:B heap:B mutex:ns block:ns goroutine:minimum; do
        fold --strict "${kind%:*}.pprof" | like_go "${kind%:*}.pprof" "${kind#*:}"
    done
    fold --list cpu.pprof | awk '{ print $3, $4 }' | gives 'unit event' 'samples samples' 'ns cpu'
    fold --all heap.pprof | holds 'main.branch;main.keep_[i] '
    fold --label bytes=128 heap.pprof | like_go heap.pprof B -tagfocus bytes=128B
}

# bats test_tags=slow
@test "pprof: a service's labels select what -tagfocus does" {
    go_service
    curl -sSf -o cpu.pprof "http://$SERVICE/debug/pprof/profile?seconds=1"
    fold --label endpoint=/search cpu.pprof | like_go cpu.pprof ns -tagfocus endpoint=/search
    fold --label endpoint=/search --label endpoint=/checkout cpu.pprof | like_go cpu.pprof ns -tagfocus endpoint=/search,/checkout
    fold --label endpoint=/search --label method=POST cpu.pprof |
        like_go cpu.pprof ns -tagfocus method=POST -tagignore endpoint=/checkout
    fold --label endpoint cpu.pprof >by-endpoint
    sed -n 's|^endpoint=/checkout;||p' by-endpoint | like_go cpu.pprof ns -tagfocus endpoint=/checkout
    sed 's|^endpoint=[^;]*;||' by-endpoint | like_go cpu.pprof ns
    flame --label endpoint cpu.pprof | titles | holds 'endpoint=/search ('
    foldtop --label endpoint=/checkout cpu.pprof | holds main.checkout
    difffold --label endpoint cpu.pprof cpu.pprof | holds 'endpoint=/search;'
    # Go writes a sample's labels in any order.
    says 'for --label, the samples have ' fold --list cpu.pprof
    holds 'endpoint (/' <err
    holds 'method (' <err
}

# bats test_tags=slow,recipe
@test "pprof: the recipe for Go" {
    go_service
    awk '/^## / { is_go = $0 == "## Go" } /^```/ { inside = $0 == "```bash"; next } is_go && inside' "$ROOT/docs/recipes.md" >commands
    HOME=$PWD bash -exo pipefail commands >printed
    titles <endpoints.svg | grep -cE '^endpoint=/(search|checkout) \([0-9,]+ ns' | gives 2
    grep -E ' ns +cpu$' printed
    holds main.search <printed
    run -1 grep main.checkout printed
}

@test "pprof: what is written reads back the same, and go tool pprof opens it" {
    go_profiles
    cat "$SCRIPT"/{go-java-node,tags,cpp-parens}.perf >in
    fold --tag --to pprof in -o out.pb.gz
    fold --header out.pb.gz | same_as fold --header --tag in
    go_top out.pb.gz minimum 1 | holds 'ksys_write 1000'
    fold --to pprof "$FOLDED/markup.folded" | fold | same_as fold "$FOLDED/markup.folded"
    refuses 'whole counts' fold --to pprof <<<'a 0.5'
}

@test "pprof: filters see the same names when files and lines go with them" {
    go_profiles
    for input in heap.pprof "$ROOT/testdata/demo.perf" "$SCRIPT"/{go-java-node,cpp-parens}.perf; do
        for options in '--srcline --dso --tag' '--stable-names --short --recursion' '--rename ^main(\.left)?$= --all --recursion' \
            '--focus ^[a-m]|^shop/Cart --hide ^_ --skip-after main --no-comm' '--ignore ^merge$ --label bytes'; do
            read -ra words <<<"$options"
            fold -q "${words[@]}" --to pprof "$input" | fold -q | same_as fold -q "${words[@]}" "$input"
        done
    done
}

@test "pprof: a Go profile keeps its source lines and its program" {
    go_profiles
    go_list '^main\.' heap.pprof >theirs
    holds 'left(depth - 1)' <theirs
    fold --to pprof heap.pprof -o once.pb.gz
    fold --to pprof once.pb.gz -o twice.pb.gz
    fold --srcline --dso --to pprof heap.pprof -o glued.pb.gz
    for file in once twice glued; do
        go_list '^main\.' $file.pb.gz | grep -v '^ *\. *\. ' | same_as grep -v '^ *\. *\. ' theirs
        go tool pprof -top $file.pb.gz | holds 'File: profiles'
    done
    fold --srcline heap.pprof | fold --to pprof -o text.pb.gz
    go tool pprof -top -lines text.pb.gz | holds 'main.keep profiles.go:16'
}

@test "pprof: go tool pprof -list shows the source of a recording" {
    command -v go >/dev/null || skip "go is not installed"
    demo
    record -e cpu-clock -g ./demo 0.2
    fold --to pprof perf.data -o out.pb.gz
    fold out.pb.gz | same_as fold perf.data
    go_list '^is_prime$' out.pb.gz | grep -E '^ *[0-9.]+[mu]?s .*: .*divisor'
    go tool pprof -top out.pb.gz >top
    holds 'File: demo' <top
    holds "Build ID: $(readelf -n demo | awk '/Build ID/ { print $3 }')" <top
}

@test "pprof: go tool pprof's own text is refused by name, and its diff by default" {
    go_profiles
    for report in raw traces top; do
        go tool pprof -$report heap.pprof >text
        refuses 'go tool pprof' fold text
    done
    go tool pprof -proto -diff_base heap.pprof heap.pprof >diff.pb.gz
    refuses 'a difference of two profiles' fold diff.pb.gz
    for sign in positive negative; do fold --strict --event inuse_space-$sign diff.pb.gz | like_go heap.pprof B; done
}

@test "pprof: all four types of a heap profile are written" {
    go_profiles
    fold --event all --to pprof heap.pprof -o all.pb.gz
    for type in alloc_objects:minimum alloc_space:B inuse_objects:minimum inuse_space:B; do
        for column in 1 4; do
            go_top all.pb.gz "${type#*:}" $column -sample_index="${type%:*}" |
                same_as go_top heap.pprof "${type#*:}" $column -sample_index="${type%:*}"
        done
    done
}
