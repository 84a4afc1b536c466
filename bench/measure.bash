# shellcheck shell=bash
# Times commands side by side. The machine's speed drifts, so they take turns and medians are used.
ROUNDS=${ROUNDS:-9}
SLOW_MICROSECONDS=3000000 # A peer that takes longer is run only once.

median() {
    tr ' ' '\n' <<<"$1" | grep . | sort -n | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# Sets `elapsed`, in microseconds.
time_once() {
    local start=${EPOCHREALTIME/./}
    eval "$1" >/dev/null 2>errors.txt || fail_with_errors "$1"
    elapsed=$((${EPOCHREALTIME/./} - start))
}

# Sets `elapsed`, and `peak` to the largest process's resident size in KiB.
warm_up() {
    time_once "$(type -P time) -f %M -o peak.txt bash -o pipefail -c $(printf %q "$1")"
    peak=$(<peak.txt)
}

fail_with_errors() {
    echo "bench: failed: $1" >&2
    cat errors.txt >&2
    exit 1
}

# compare TITLE LABEL COMMAND [LABEL COMMAND]...
# The first command is ours. A peer whose program is not on PATH is reported as missing.
compare() {
    local title=$1 labels=() commands=() times=() peaks=() slow=() elapsed peak round at i
    [[ $title =~ ${ROWS:-.} ]] || return 0
    echo "$title"
    for ((at = 2; at < $#; at += 2)); do
        local label=${*:at:1} command=${*:at+1:1}
        if ! command -v "${command%% *}" >/dev/null; then
            printf '  %-16s not on PATH\n' "$label"
            continue
        fi
        warm_up "$command"
        labels+=("$label") commands+=("$command") peaks+=("$peak")
        slow+=($((elapsed > SLOW_MICROSECONDS && at > 2)))
        if ((slow[-1])); then times+=("$elapsed"); else times+=(""); fi
    done
    for ((round = 0; round < ROUNDS; round++)); do
        for i in "${!commands[@]}"; do
            ((!slow[i])) || continue
            time_once "${commands[i]}"
            times[i]+=" $elapsed"
        done
    done
    for i in "${!commands[@]}"; do
        awk -v label="${labels[i]}" -v time="$(median "${times[i]}")" -v peak="${peaks[i]}" \
            -v ours="$(median "${times[0]}")" 'BEGIN {
            printf "  %-16s %8.3f s %6.0f MB %8.2fx ours\n", label, time / 1e6, peak * 1024 / 1e6, time / ours
        }'
    done
    [[ -z ${SERIAL:-} || ! $title =~ $SERIAL ]] || serial_share "$3"
}

# serial_share COMMAND: by Amdahl's law, two workers take (1 + share) / 2 of the time of one.
# It needs two idle cores. A serial step that runs while the other worker is busy does not show.
serial_share() {
    local times=() elapsed round workers
    for ((round = 0; round < ROUNDS; round++)); do
        for workers in 1 2; do
            time_once "$1 --workers $workers"
            times[workers]+=" $elapsed"
        done
    done
    awk -v one="$(median "${times[1]}")" -v two="$(median "${times[2]}")" 'BEGIN {
        printf "  %-16s %8.2f   from %.3f s with one worker and %.3f s with two\n",
            "serial share", 2 * two / one - 1, one / 1e6, two / 1e6
    }'
}

# compare_recorders WORK LABEL COMMAND LABEL COMMAND: both sample one run of WORK, by its pid.
compare_recorders() {
    local TIMEFORMAT='%3U %3S' work
    $1 >/dev/null &
    work=$!
    (time $3 -p "$work" >/dev/null 2>errors.txt) 2>ours.txt &
    (time $5 -p "$work" >/dev/null 2>>errors.txt) 2>theirs.txt || fail_with_errors "$5"
    wait $! || fail_with_errors "$3"
awk -v first="$2" -v second="$4" 'NR == 1 { ours = $1 + $2 }
        { printf "  %-16s %8.3f s %18.2fx ours\n", NR == 1 ? first : second, $1 + $2, ($1 + $2) / ours }' ours.txt theirs.txt
}
