# Completion for flamekit's programs in bash.

# By program and option: nothing for a flag, the choices, or the kind of value in capitals.
declare -gA _flamekit_options=(
    # BEGIN written by completions/update
    ['stackfold --to']='folded pprof speedscope'
    ['stackfold --header']=''
    ['stackfold --describe']=''
    ['stackfold --timed']=''
    ['stackfold --slice']='MS'
    ['stackfold --flamechart']=''
    ['stackfold --missing']=''
    ['stackfold --save-symbols']='DIR'
    ['stackfold --event-filter']='E'
    ['stackfold --no-include-tid']=''
    ['stackfold --include-tname']=''
    ['stackfold --no-include-tname']=''
    ['stackfold --no-shorten-pkgs']=''
    ['stackfold --format']='perf-data jfr firefox v8 speedscope chrome pprof svg flamegraph-svg async-html xctrace macos-sample jemalloc massif heaptrack jstack gdb eu-stack goroutines faulthandler py-spy alloc-table bpftrace stack-counts perf-script folded'
    ['stackfold --list']=''
    ['stackfold --no-diff']=''
    ['stackfold --workers']='N'
    ['stackfold --event']='E'
    ['stackfold --samples']=''
    ['stackfold --weight']='FIELD'
    ['stackfold --off-cpu']=''
    ['stackfold --blocked-only']=''
    ['stackfold --wakeup']=''
    ['stackfold --wall']=''
    ['stackfold --allow-lost']=''
    ['stackfold --time']='A,B'
    ['stackfold --at']='WHEN'
    ['stackfold --pids']='LIST'
    ['stackfold --cpus']='LIST'
    ['stackfold --comms']='REGEX'
    ['stackfold --label']='KEY[=VALUE]'
    ['stackfold --stable-names']=''
    ['stackfold --rename']='REGEX=TEXT'
    ['stackfold --focus']='REGEX'
    ['stackfold --ignore']='REGEX'
    ['stackfold --hide']='REGEX'
    ['stackfold --skip-after']='NAME'
    ['stackfold --short']=''
    ['stackfold --recursion']=''
    ['stackfold --pid']=''
    ['stackfold --tid']=''
    ['stackfold --no-comm']=''
    ['stackfold --no-kernel']=''
    ['stackfold --addrs']=''
    ['stackfold --dso']=''
    ['stackfold --srcline']=''
    ['stackfold --no-demangle']=''
    ['stackfold --context']=''
    ['stackfold --kernel']=''
    ['stackfold --jit']=''
    ['stackfold --all']=''
    ['stackfold --tag']=''
    ['stackfold --as-printed']=''
    ['stackfold --include-tid']=''
    ['stackfold --shorten-pkgs']=''
    ['stackfold --symfs']='DIR'
    ['stackfold --binary']='FILE'
    ['stackfold --kallsyms']='FILE'
    ['stackfold --debuginfod']=''
    ['stackfold --inline']=''
    ['stackfold --no-inline']=''
    ['stackfold --by-function']=''
    ['stackfold --stitch']=''
    ['stackfold --as-recorded']=''
    ['stackfold --output']='FILE' ['stackfold -o']='FILE'
    ['stackfold --strict']=''
    ['stackfold --quiet']='' ['stackfold -q']=''
    ['stackfold --help']='' ['stackfold -h']=''
    ['stackfold --version']=''
    ['stackfold --list-options']=''
    ['flame --title']='T'
    ['flame --subtitle']='T'
    ['flame --notes']='T'
    ['flame --countname']='T'
    ['flame --default-countname']='T'
    ['flame --nametype']='T'
    ['flame --colors']='hot mem io wakeup chain wall java js perl rust python space dso package red green blue aqua yellow purple orange'
    ['flame --color']='hot mem io wakeup chain wall java js perl rust python space dso package red green blue aqua yellow purple orange'
    ['flame --bgcolors']='yellow blue green grey gray'
    ['flame --hash']=''
    ['flame --random']=''
    ['flame --cp']=''
    ['flame --width']='N'
    ['flame --height']='N'
    ['flame --minwidth']='N[%]'
    ['flame --detail']='N'
    ['flame --fonttype']='FONT'
    ['flame --fontsize']='N'
    ['flame --fontwidth']='N'
    ['flame --encoding']='NAME'
    ['flame --nameattr']='FILE'
    ['flame --total']='N'
    ['flame --factor']='N'
    ['flame --reverse']=''
    ['flame --inverted']=''
    ['flame --flamechart']=''
    ['flame --sort']='total children weight name'
    ['flame --timeline']=''
    ['flame --source']='DIR'
    ['flame --terminal']=''
    ['flame --browse']=''
    ['flame --diff']=''
    ['flame --diff-by']='self total'
    ['flame --diff-width']='after before both'
    ['flame --negate']=''
    ['flame --colorblind']=''
    ['flame --format']='perf-data jfr firefox v8 speedscope chrome pprof svg flamegraph-svg async-html xctrace macos-sample jemalloc massif heaptrack jstack gdb eu-stack goroutines faulthandler py-spy alloc-table bpftrace stack-counts perf-script folded'
    ['flame --list']=''
    ['flame --no-diff']=''
    ['flame --workers']='N'
    ['flame --event']='E'
    ['flame --samples']=''
    ['flame --weight']='FIELD'
    ['flame --off-cpu']=''
    ['flame --blocked-only']=''
    ['flame --wakeup']=''
    ['flame --wall']=''
    ['flame --allow-lost']=''
    ['flame --time']='A,B'
    ['flame --at']='WHEN'
    ['flame --pids']='LIST'
    ['flame --cpus']='LIST'
    ['flame --comms']='REGEX'
    ['flame --label']='KEY[=VALUE]'
    ['flame --stable-names']=''
    ['flame --rename']='REGEX=TEXT'
    ['flame --focus']='REGEX'
    ['flame --ignore']='REGEX'
    ['flame --hide']='REGEX'
    ['flame --skip-after']='NAME'
    ['flame --short']=''
    ['flame --recursion']=''
    ['flame --pid']=''
    ['flame --tid']=''
    ['flame --no-comm']=''
    ['flame --no-kernel']=''
    ['flame --addrs']=''
    ['flame --dso']=''
    ['flame --srcline']=''
    ['flame --no-demangle']=''
    ['flame --context']=''
    ['flame --kernel']=''
    ['flame --jit']=''
    ['flame --all']=''
    ['flame --tag']=''
    ['flame --as-printed']=''
    ['flame --include-tid']=''
    ['flame --shorten-pkgs']=''
    ['flame --symfs']='DIR'
    ['flame --binary']='FILE'
    ['flame --kallsyms']='FILE'
    ['flame --debuginfod']=''
    ['flame --inline']=''
    ['flame --no-inline']=''
    ['flame --by-function']=''
    ['flame --stitch']=''
    ['flame --as-recorded']=''
    ['flame --output']='FILE' ['flame -o']='FILE'
    ['flame --strict']=''
    ['flame --quiet']='' ['flame -q']=''
    ['flame --help']='' ['flame -h']=''
    ['flame --version']=''
    ['flame --list-options']=''
    ['difffold --normalize']='' ['difffold -n']=''
    ['difffold --strip-hex']='' ['difffold -s']=''
    ['difffold --report']=''
    ['difffold --explain']=''
    ['difffold --fail-total']='PERCENT'
    ['difffold --fail-over']='POINTS'
    ['difffold --sort']='total children weight name self culprit'
    ['difffold --to']='text tsv json markdown'
    ['difffold --limit']='N'
    ['difffold --growth']=''
    ['difffold --format']='perf-data jfr firefox v8 speedscope chrome pprof svg flamegraph-svg async-html xctrace macos-sample jemalloc massif heaptrack jstack gdb eu-stack goroutines faulthandler py-spy alloc-table bpftrace stack-counts perf-script folded'
    ['difffold --list']=''
    ['difffold --no-diff']=''
    ['difffold --workers']='N'
    ['difffold --event']='E'
    ['difffold --samples']=''
    ['difffold --weight']='FIELD'
    ['difffold --off-cpu']=''
    ['difffold --blocked-only']=''
    ['difffold --wakeup']=''
    ['difffold --wall']=''
    ['difffold --allow-lost']=''
    ['difffold --time']='A,B'
    ['difffold --at']='WHEN'
    ['difffold --pids']='LIST'
    ['difffold --cpus']='LIST'
    ['difffold --comms']='REGEX'
    ['difffold --label']='KEY[=VALUE]'
    ['difffold --stable-names']=''
    ['difffold --rename']='REGEX=TEXT'
    ['difffold --focus']='REGEX'
    ['difffold --ignore']='REGEX'
    ['difffold --hide']='REGEX'
    ['difffold --skip-after']='NAME'
    ['difffold --short']=''
    ['difffold --recursion']=''
    ['difffold --pid']=''
    ['difffold --tid']=''
    ['difffold --no-comm']=''
    ['difffold --no-kernel']=''
    ['difffold --addrs']=''
    ['difffold --dso']=''
    ['difffold --srcline']=''
    ['difffold --no-demangle']=''
    ['difffold --context']=''
    ['difffold --kernel']=''
    ['difffold --jit']=''
    ['difffold --all']=''
    ['difffold --tag']=''
    ['difffold --as-printed']=''
    ['difffold --include-tid']=''
    ['difffold --shorten-pkgs']=''
    ['difffold --symfs']='DIR'
    ['difffold --binary']='FILE'
    ['difffold --kallsyms']='FILE'
    ['difffold --debuginfod']=''
    ['difffold --inline']=''
    ['difffold --no-inline']=''
    ['difffold --by-function']=''
    ['difffold --stitch']=''
    ['difffold --as-recorded']=''
    ['difffold --output']='FILE' ['difffold -o']='FILE'
    ['difffold --strict']=''
    ['difffold --quiet']='' ['difffold -q']=''
    ['difffold --help']='' ['difffold -h']=''
    ['difffold --version']=''
    ['difffold --list-options']=''
    ['foldtop --explain']=''
    ['foldtop --by']='function dso file line comm'
    ['foldtop --sort']='total children weight name self'
    ['foldtop --limit']='N'
    ['foldtop --callers']='REGEX'
    ['foldtop --callees']='REGEX'
    ['foldtop --annotate']='REGEX'
    ['foldtop --asm']=''
    ['foldtop --source']='DIR'
    ['foldtop --units']=''
    ['foldtop --to']='text tsv json markdown'
    ['foldtop --format']='perf-data jfr firefox v8 speedscope chrome pprof svg flamegraph-svg async-html xctrace macos-sample jemalloc massif heaptrack jstack gdb eu-stack goroutines faulthandler py-spy alloc-table bpftrace stack-counts perf-script folded'
    ['foldtop --list']=''
    ['foldtop --no-diff']=''
    ['foldtop --workers']='N'
    ['foldtop --event']='E'
    ['foldtop --samples']=''
    ['foldtop --weight']='FIELD'
    ['foldtop --off-cpu']=''
    ['foldtop --blocked-only']=''
    ['foldtop --wakeup']=''
    ['foldtop --wall']=''
    ['foldtop --allow-lost']=''
    ['foldtop --time']='A,B'
    ['foldtop --at']='WHEN'
    ['foldtop --pids']='LIST'
    ['foldtop --cpus']='LIST'
    ['foldtop --comms']='REGEX'
    ['foldtop --label']='KEY[=VALUE]'
    ['foldtop --stable-names']=''
    ['foldtop --rename']='REGEX=TEXT'
    ['foldtop --focus']='REGEX'
    ['foldtop --ignore']='REGEX'
    ['foldtop --hide']='REGEX'
    ['foldtop --skip-after']='NAME'
    ['foldtop --short']=''
    ['foldtop --recursion']=''
    ['foldtop --pid']=''
    ['foldtop --tid']=''
    ['foldtop --no-comm']=''
    ['foldtop --no-kernel']=''
    ['foldtop --addrs']=''
    ['foldtop --dso']=''
    ['foldtop --srcline']=''
    ['foldtop --no-demangle']=''
    ['foldtop --context']=''
    ['foldtop --kernel']=''
    ['foldtop --jit']=''
    ['foldtop --all']=''
    ['foldtop --tag']=''
    ['foldtop --as-printed']=''
    ['foldtop --include-tid']=''
    ['foldtop --shorten-pkgs']=''
    ['foldtop --symfs']='DIR'
    ['foldtop --binary']='FILE'
    ['foldtop --kallsyms']='FILE'
    ['foldtop --debuginfod']=''
    ['foldtop --inline']=''
    ['foldtop --no-inline']=''
    ['foldtop --by-function']=''
    ['foldtop --stitch']=''
    ['foldtop --as-recorded']=''
    ['foldtop --output']='FILE' ['foldtop -o']='FILE'
    ['foldtop --strict']=''
    ['foldtop --quiet']='' ['foldtop -q']=''
    ['foldtop --help']='' ['foldtop -h']=''
    ['foldtop --version']=''
    ['foldtop --list-options']=''
    ['stackrec --freq']='HZ' ['stackrec -F']='HZ'
    ['stackrec --event']='cycles cpu-clock page-faults' ['stackrec -e']='cycles cpu-clock page-faults'
    ['stackrec --off-cpu']=''
    ['stackrec --wall']=''
    ['stackrec --call-graph']='fp dwarf'
    ['stackrec --pid']='PID' ['stackrec -p']='PID'
    ['stackrec --output']='FILE' ['stackrec -o']='FILE'
    ['stackrec --strict']=''
    ['stackrec --quiet']='' ['stackrec -q']=''
    ['stackrec --help']='' ['stackrec -h']=''
    ['stackrec --version']=''
    ['stackrec --list-options']=''
    # END
)

# Adds the lines of standard input that start with the word. They are data, and are not expanded.
_flamekit_offer() {
    local candidate
    while IFS= read -r candidate; do
        [[ $candidate != "$word"* ]] || COMPREPLY+=("${candidate#"$typed"}")
    done
}

_flamekit_files() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$1" -- "$word")
}

_flamekit_events() {
    local file files=()
    for file in "${words[@]:1}"; do
        file=${file/#\~\//$HOME/}
        [[ -f $file || -f $file/data ]] && files+=("$file")
    done
    "${words[0]}" -q --list -- "${files[@]:-perf.data}" 2>/dev/null </dev/null |
        awk 'NR > 1 && $4 ~ /^[[:alnum:]_@][[:alnum:]_@:.,=\/+-]*$/ { print $4 }'
}

# Bash splits words at = and :, and replaces only what follows the last of them. This joins them again.
_flamekit_join_words() {
    local at piece glue=
    for ((at = 0; at < ${#COMP_WORDS[@]}; at++)); do
        piece=${COMP_WORDS[at]}
        if [[ $at -gt 0 && ($glue || $piece == [=:]) ]]; then words[-1]+=$piece; else words+=("$piece"); fi
        [[ $piece == [=:] ]] && glue=yes || glue=
        ((at == COMP_CWORD)) || continue
        current=$((${#words[@]} - 1)) word=${words[-1]}
        [[ $glue ]] && typed=$word || typed=${word%"$piece"}
    done
}

_flamekit() {
    local words=() current word typed program=${COMP_WORDS[0]##*/} option value key
    COMPREPLY=()
    _flamekit_join_words
    case $program in
    fold | stackcollapse-perf.pl) program=stackfold ;;
    flamegraph.pl) program=flame ;;
    difffolded.pl) program=difffold ;;
    esac
    option=${words[current - 1]}
    if [[ $word == --*=* ]]; then
        option=${word%%=*} word=${word#*=} typed=${typed#*=}
    fi
    value=${_flamekit_options[$program $option]-}
    if [[ " ${words[*]:0:current} " == *" -- "* ]]; then
        [[ $program == stackrec && $option == -- ]] && value=COMMAND || value=FILE
    elif [[ ! $value && $word == -* ]]; then
        value=OPTION
    elif [[ ! $value && $program == stackrec ]]; then
        value=COMMAND
    fi
    case $value in
    '' | FILE) _flamekit_files -f ;;
    DIR) _flamekit_files -d ;;
    COMMAND) _flamekit_files -c ;;
    E) _flamekit_offer < <(_flamekit_events) ;;
    PID) _flamekit_offer < <(cd /proc && compgen -G '[0-9]*') ;;
    OPTION) _flamekit_offer < <(for key in "${!_flamekit_options[@]}"; do [[ $key != "$program "* ]] || echo "${key#* }"; done) ;;
    [[:lower:]]*) _flamekit_offer <<<"${value// /$'\n'}" ;;
    esac
}

# The other names are completed only where they are flamekit's, and not the system's or the Perl tools.
_flamekit_register() {
    local pair
    complete -F _flamekit stackfold flame difffold foldtop stackrec
    for pair in fold:stackfold stackcollapse-perf.pl:stackfold flamegraph.pl:flame difffolded.pl:difffold; do
        [[ ! $(type -P "${pair%:*}") -ef $(type -P "${pair#*:}") ]] || complete -F _flamekit "${pair%:*}"
    done
}
_flamekit_register
