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
}
