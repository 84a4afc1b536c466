#!/usr/bin/env bats
# Programs that ran in a container, where a path may hold another file than it does on the host.
# Single quotes hold commands for other shells, and teardown runs in the shell of its test.
# shellcheck disable=SC2016,SC2030,SC2031
# bats file_tags=slow
load helpers
load symbols

# Builds app/server and inside/server. The command in `boxed` runs the second at the first's path.
two_servers() {
    unshare -Urm true || skip "this user may not make namespaces"
    named host app/server
    named inner inside/server
    boxed=(unshare -Urm sh -c 'mount --bind inside app; exec "$PWD/app/server"')
}

# several_builds_or REASON: only root's perf reads build ids in a container, so other users get REASON.
several_builds_or() {
    if ((EUID == 0)); then echo 'several builds ran'; else echo "$1"; fi
}

@test "containers: once it has ended, the host's file gives no names, though perf cached it" {
    two_servers
    quick_record "${boxed[@]}"
    perf buildid-list | holds "$(id_of app/server)"
    says 'app/server (another file ran, in' fold perf.data
    holds 'record with --buildid-mmap' <err
    holds ';[server]' <out
    lacks host_ out
    fold --missing perf.data | grep -E "^ +[0-9]+  - +$PWD/app/server +another file ran$"
    fold --binary inside/server perf.data | holds inner_spin
    mkdir -p "image$PWD" && cp -r inside "image$PWD/app"
    fold --symfs image perf.data | holds inner_spin

    save
    rm -r app inside
    replays
    lacks host_ before
}

@test "containers: a recording with the true build id says that another build ran" {
    two_servers
    quick_record --buildid-mmap "${boxed[@]}"
    says 'app/server (another build ran, in' fold perf.data
    lacks host_ out
    fold --missing perf.data | holds "$(id_of inside/server)"
    fold --binary inside/server perf.data | holds inner_spin
    named newer app/server
    says 'app/server (rebuilt, in' fold perf.data
}

@test "containers: stackrec's recording says the same" {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    two_servers
    needs_perf
    stackrec -o perf.data "${boxed[@]}"
    says 'app/server (another build ran, in' fold perf.data
    lacks host_ out
}

@test "containers: one path with two builds" {
    two_servers
    both=(sh -c 'app/server; "$@"' sh "${boxed[@]}")
    quick_record "${both[@]}"
    says 'app/server (another file ran, in' fold --pid perf.data
    grep -E 'host_|\[server\]' out | cut -d';' -f1 | sort -u | wc -l | gives 2
    grep host_ out | cut -d';' -f1 | sort -u | wc -l | gives 1

    quick_record --buildid-mmap "${both[@]}"
    save --binary inside/server
    holds host_spin <before
    holds inner_spin <before
    rm -r app inside
    replays
}

@test "containers: a living process is named through its own root and pid" {
    two_servers
    needs_perf
    # The debug file is behind an absolute link, which leads nowhere from the host.
    mkdir -p private/store work
    objcopy --only-keep-debug inside/server private/store/server.debug
    objcopy --strip-all --add-gnu-debuglink=private/store/server.debug inside/server
    ln -s /tmp/store/server.debug inside/server.debug
    mkdir private/app && mv inside/* private/app
    # The container's /tmp is the folder `private`, and its server has pid 1.
    quick_record -N sh -c 'unshare -Urmpf --kill-child sh -c "mount --bind private /tmp; exec /tmp/app/server /tmp/ready" &
        echo $! >pid; for _ in $(seq 400); do [ -e private/ready ] || sleep 0.05; done' 3>&-
    started+=("$(<pid)")
    [ -s private/perf-1.map ]
    save
    holds 'inner_spin;inner_inlined' <before
    holds inner_generated <before

    # Under its pid, a process that started after the recording is another one.
    cp perf.data old.data && touch -d '1 hour ago' old.data
    fold old.data >out
    lacks inner_ out

    server=$(pgrep -P "$(<pid)")
    kill -KILL "$server"
    eventually test ! -e "/proc/$server/root/tmp"
    says '/tmp/app/server (not found' fold perf.data
    lacks inner_ out
    rm -r private
    replays
}

@test "containers: a living process's file wins over the host's at the same path" {
    two_servers
    needs_perf
    quick_record --no-buildid sh -c 'unshare -Urm sh -c "mount --bind inside app; exec $PWD/app/server ready" &
        echo $! >pid; for _ in $(seq 400); do [ -e ready ] || sleep 0.05; done' 3>&-
    started+=("$(<pid)")
    fold perf.data >out
    rm "/tmp/perf-$(<pid).map"
    holds inner_spin <out
    lacks host_ out
}

@test "containers: of two build ids that perf lists for a path, the inode chooses" {
    two_servers
    needs_perf
    quick_record -N sh -c 'app/server; unshare -Urm sh -c "mount --bind inside app; exec $PWD/app/server ready" &
        echo $! >pid; for _ in $(seq 400); do [ -e ready ] || sleep 0.05; done' 3>&-
    started+=("$(<pid)")
    rm "/tmp/perf-$(<pid).map"
    fold perf.data >out
    holds host_spin <out
    holds inner_spin <out

    kill -KILL "$(<pid)"
    eventually test ! -e "/proc/$(<pid)/root/tmp"
    says "app/server ($(several_builds_or 'another file ran'), in" fold --pid perf.data
    holds host_spin <out
    grep "^server-$(<pid);" out >inner
    lacks host_ inner
    fold --pid --binary inside/server perf.data | grep "^server-$(<pid);" | holds inner_spin
}

@test "containers: one that has ended does not get the names of another with the same path" {
    two_servers
    needs_perf
    mkdir empty
    quick_record sh -c 'unshare -Urm sh -c "mount --bind app empty; exec empty/server"
        unshare -Urm sh -c "mount --bind inside empty; exec empty/server ready" &
        echo $! >pid; for _ in $(seq 400); do [ -e ready ] || sleep 0.05; done' 3>&-
    started+=("$(<pid)")
    says "empty/server ($(several_builds_or 'not found'), in" fold --pid perf.data
    rm "/tmp/perf-$(<pid).map"
    grep inner_spin out | cut -d';' -f1 | sort -u | gives "server-$(<pid)"
}

@test "containers: overlayfs and copies keep their names" {
    two_servers
    mkdir upper work merged
    overlay='mount -t overlay none -o lowerdir=app,upperdir=upper,workdir=work merged'
    unshare -Urm sh -c "$overlay" || skip "this user may not mount overlayfs"
    for option in -N --no-buildid; do
        quick_record "$option" unshare -Urm sh -c "$overlay; exec merged/server"
        unshare -Urm sh -c "$overlay; fold perf.data" | holds host_spin
    done

    # The same file under another device number, as on btrfs.
    quick_record -N unshare -Urm sh -c "$overlay; mount --bind merged app; exec app/server"
    fold perf.data | holds host_spin

    # A later copy of the program has another inode and the right build id.
    quick_record -N app/server
    sleep 0.02
    cp app/server copy && mv copy app/server
    fold perf.data | holds host_spin

    # So has the program on another machine, however old it is there.
    touch perf.data
    unshare -Uru sh -c 'hostname elsewhere; fold perf.data' | holds host_spin
}
