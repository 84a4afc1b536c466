#!/usr/bin/env bats
# Where symbols are found, and the options that list, fetch and save them.
# Single quotes hold commands for other shells, and teardown runs in the shell of its test.
# shellcheck disable=SC2016,SC2030,SC2031
# bats file_tags=slow
load helpers
load symbols

# Records a stripped ./server, whose debug file is in the folder `files`.
record_stripped() {
    named plain server
    mkdir files
    objcopy --only-keep-debug server files/server.debug
    strip server
    id=$(id_of server)
    quick_record -N ./server
}

@test "symbols: --by-function splits a stripped file as its symbols would" {
    record_stripped
    fold --no-inline perf.data >lump
    holds ';[server]' <lump
    fold --no-inline --by-function perf.data >parts
    holds "[server+0x$(nm files/server.debug | awk '$3 == "plain_spin" { sub(/^0+/, "", $1); print $1 }')]" <parts

    nm files/server.debug | awk 'tolower($2) == "t" { sub(/^0+/, "", $1); print "s/\\[server+0x" $1 "\\]/" $3 "/g" }' >names
    mkdir -p "home/.cache/debuginfod_client/$id" && cp files/server.debug "home/.cache/debuginfod_client/$id/debuginfo"
    fold --no-inline --by-function perf.data >whole
    holds plain_spin <whole
    sed -f names parts | fold | cmp - whole
}

@test "symbols: --missing lists stripped and absent files by weight" {
    record_stripped
    fold --samples --missing perf.data >table
    head -n 1 table | xargs | gives 'weight build id path reason'
    weight=$(fold --samples perf.data | grep -F '[server]' | total)
    sed -n 2p table | xargs | gives "$weight $id $PWD/server stripped"
    fold --samples --missing --by-function perf.data | cmp - table
    fold --samples --missing perf.data perf.data | sed -n 2p | xargs | gives "$((2 * weight)) $id $PWD/server stripped"
    awk 'NR > 1 { print $1 }' table | sort -c -n -r

    echo text >server
    fold --missing perf.data | grep -E "$id +$PWD/server +unreadable"
    rm server
    fold --missing --strict -o table perf.data
    grep -E "$id +$PWD/server +not found" table
    refuses 'is also an input' fold --missing -o perf.data perf.data
    head -c "$(($(stat -c %s perf.data) / 2))" perf.data >cut.data
    refuses 'the run is strict' fold --missing --strict -o unwritten cut.data
    [ ! -e unwritten ]
    refuses 'each choose the output' fold --missing --list perf.data
    refuses 'leave out --focus' fold --missing --focus main perf.data
    says 'no addresses to name' fold --missing "$SCRIPT/rust.perf"
}

@test "symbols: debuginfod's cache is searched in each of its places" {
    record_stripped
    mkdir -p "cache/$id"
    cp files/server.debug "cache/$id/debuginfo"
    mv server "cache/$id/executable"
    says 'server (not found' fold perf.data
    DEBUGINFOD_CACHE_PATH=cache fold perf.data | holds plain_inlined
    mkdir xdg && mv cache xdg/debuginfod_client
    XDG_CACHE_HOME=xdg fold perf.data | holds plain_inlined
    mv xdg/debuginfod_client home/.debuginfod_client_cache
    fold perf.data | holds plain_inlined
}

@test "symbols: --debuginfod fetches from a server, and nothing else does" {
    command -v debuginfod >/dev/null || skip "debuginfod is not installed"
    unshare -Urn true || skip "this user may not make namespaces"
    record_stripped
    refuses 'set DEBUGINFOD_URLS' fold --debuginfod perf.data
    mv server files
    # debuginfod listens on every interface, so it gets a network that has only loopback.
    mkdir server-home
    HOME=$PWD/server-home unshare -Urn sh -c 'ip link set lo up && exec debuginfod -p 8002 -d :memory: -F files' >log 2>&1 3>&- &
    started+=($!)
    unset http_proxy HTTP_PROXY all_proxy ALL_PROXY
    export DEBUGINFOD_URLS=http://127.0.0.1:8002
    beside=(nsenter -t $! -U -n --preserve-credentials)
    has() { rm -rf probe && DEBUGINFOD_CACHE_PATH=probe "${beside[@]}" debuginfod-find "$1" "$id" >/dev/null 2>&1; }
    eventually has executable
    eventually has debuginfo

    says 'server (not found' "${beside[@]}" fold perf.data
    [ ! -e home/.cache/debuginfod_client ]
    DEBUGINFOD_CACHE_PATH=other DEBUGINFOD_URLS=http://127.0.0.1:8003 \
        refuses 'check DEBUGINFOD_URLS' "${beside[@]}" fold --debuginfod --strict perf.data
    "${beside[@]}" fold --debuginfod --strict --save-symbols saved perf.data >before 2>before.err
    holds 'plain_spin;plain_inlined' <before
    "${beside[@]}" fold perf.data | cmp - before
    replays
}

@test "symbols: a slow download shows progress on a terminal" {
    record_stripped
    node -e '
        const fs = require("node:fs"), bytes = fs.readFileSync("files/server.debug");
        require("node:http").createServer((request, response) => {
            if (!request.url.includes(process.argv[1])) return response.writeHead(404).end();
            response.writeHead(200, { "Content-Length": bytes.length }).write(bytes.subarray(0, 100));
            setTimeout(() => response.end(bytes.subarray(100)), 2000);
        }).listen(0, "127.0.0.1", function () { fs.writeFileSync("port", `${this.address().port}`); });' "$id" 3>&- &
    started+=($!)
    eventually test -s port
    unset http_proxy HTTP_PROXY all_proxy ALL_PROXY
    DEBUGINFOD_URLS=http://127.0.0.1:$(<port) in_terminal 'fold --debuginfod -o out perf.data' | holds 'reading server: 0 MB'
    holds plain_inlined <out
}

@test "symbols: perf's cache is where perfconfig puts it" {
    named plain server
    lines '[report]' '  dir = wrong' '[BuildID] # the cache' "  dir = \"$PWD/my cache\" ; not here" >home/.perfconfig
    quick_record ./server
    [ -d 'my cache/.build-id' ]
    rm server
    fold perf.data | holds plain_spin
    mv home/.perfconfig config
    says 'server (not found' fold perf.data
    PERF_CONFIG=config fold perf.data | holds plain_spin
}

@test "symbols: a recording's kcore_dir names its kernel" {
    needs_kernel
    quick_record -N --threads dd if=/dev/zero of=/dev/null count=200000 status=none
    # This is what perf record --kcore copies, but that needs /proc/kcore.
    mkdir -p perf.data/kcore_dir
    sed -E '/ _s?text$/!s/^(\w+ . )/\1kept_/' /proc/kallsyms >perf.data/kcore_dir/kallsyms
    save
    holds kept_vfs_read <before
    cmp saved/*-kallsyms perf.data/kcore_dir/kallsyms
    rm -r perf.data/kcore_dir
    replays
}

@test "symbols: saved symbols give the same bytes once the originals are gone" {
    named linked built/linked
    objcopy --only-keep-debug built/linked built/linked.debug
    objcopy --strip-all --add-gnu-debuglink=built/linked.debug built/linked
    named bare built/bare -Wl,--build-id=none
    named split built/split -gsplit-dwarf
    # Without sections, gcc starts the inlined call's ranges with an empty one, which ends the list.
    named packed built/packed -gsplit-dwarf -gdwarf-4 -ffunction-sections
    dwp -e built/packed -o built/packed.dwp
    rm built/packed*.dwo
    named shared built/shared
    cp built/shared built/twin
    (cd built && dwz -m common -M common shared twin)
    needs_perf
    perf record -q --no-bpf-event -e cpu-clock --call-graph dwarf,2048 -F 500 -o perf.data \
        sh -c 'for name in linked bare split packed shared; do built/$name; done'
    save --all --srcline
    for name in linked bare split packed shared; do holds "${name}_inlined" <before; done
    ls saved/*-_vdso_
    rm -r built
    replays --all --srcline
}

@test "symbols: saved JIT maps and dumps" {
    program='function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); } fibonacci(35);'
    for option in --perf-basic-prof --perf-prof; do
        quick_record -N -k mono node "$option" --no-logfile-per-isolate --logfile=/dev/null -e "$program"
        save --no-inline
        holds fibonacci <before
        rm -f jit-*.dump "/tmp/perf-$(perf script -F pid | awk 'NR == 1 { print $1 }').map"
        replays --no-inline
    done
}

@test "symbols: --save-symbols stays inside its folder, and tells what goes wrong" {
    named plain deep/server
    quick_record -N deep/server
    # The recording names the program by a path of the same length that climbs out of any folder.
    sed -i 's|/deep/server\x00|/../.././a b\x00|g' perf.data
    mkdir -p root/one/two
    mkdir -p "root$PWD" && cp deep/server "root$PWD/../../a b"
    touch listed && find . | sort >listed
    fold --symfs root --save-symbols root/one/two perf.data | holds plain_spin
    find . | sort | comm -13 listed - | sed -E 's/[0-9a-f]{16}/HASH/' |
        gives ./root/one/two/HASH-a_b ./root/one/two/flamekit-symbols

    refuses '--save-symbols listed: Not a directory' fold --save-symbols listed perf.data
    refuses 'is also an input' fold --symfs root/one/two -o root/one/two/flamekit-symbols perf.data
    echo '0000000000000001 file ../listed' >>root/one/two/flamekit-symbols
    refuses 'is damaged' fold --symfs root/one/two perf.data
}
