#!/usr/bin/env bats
load helpers

@test "flame: frames merge in a tree, and siblings sort by name" {
    flame "$FOLDED/sort-split.folded" >svg
    titles <svg | gives 'all (100 counts, 100%)' 'main (100 counts, 100.00%)' 'read (70 counts, 70.00%)' \
        'copy (40 counts, 40.00%)' 'read64 (30 counts, 30.00%)'
    attribute copy x <svg | gives 364
    attribute copy width <svg | gives 472
}

@test "flame: tags are hidden, but keep frames apart" {
    lines 'f 1000' 'f_[i] 0.5' | flame | titles | gives 'all (1,000.5 counts, 100%)' 'f (1,000 counts, 99.95%)' 'f (0.5 counts, 0.05%)'
}

@test "flame: charts, reversal and icicles" {
    flame --flamechart "$FOLDED/chart.folded" | titles | cut -d, -f1 | tail -n 3 |
        gives 'warm_up (10 counts' 'serve (40 counts' 'warm_up (50 counts'
    lines 'a;x 1 2' 'b;x 1 2' | flame --reverse | titles | cut -d' ' -f1,2 | gives 'all (4' 'x (4' 'a (2' 'b (2'
    flame --inverted <<<'a 1' >svg
    (($(attribute a y <svg) > $(attribute all y <svg)))
    holds 'Icicle Graph' <svg
}

@test "flame: --total, --factor, --minwidth and units" {
    lines 'a 30' 'b 29' | flame --total 200 --minwidth 15% --factor 1024 --countname bytes | titles |
        gives 'all (204,800 bytes, 100%)' 'a (30,720 bytes, 15.00%)'
    says 'ignored --total' flame --total 1 <<<'a 2'
    fold --header "$SCRIPT/period.perf" | flame | titles | holds 'all (30,303,030 ns, 100%)'
}

@test "flame: a differential is red where it grew, unless negated" {
    difffold "$FOLDED"/shift.{before,after}.folded >in
    flame in >svg
    attribute grew fill <svg | gives 'rgb(255,60,60)'
    attribute same fill <svg | gives 'rgb(255,255,255)'
    titles <svg | holds 'shrank (20 counts, 20.00%; -30.00%)'
    flame --negate in >svg
    attribute grew fill <svg | gives 'rgb(90,90,255)'
    titles <svg | holds 'shrank (20 counts, 20.00%; +30.00%)'
}

# hue PALETTE STACK: the leaf's hue, to the nearest of twelve steps from red.
hue() {
    local leaf=${2##*;}
    flame --colors "$1" <<<"$2 1" | attribute "${leaf%_\[?\]}" fill | awk -F'[(,)]' '{
        turn = atan2(1.732 * ($3 - $4), 2 * $2 - $3 - $4) / 6.283
        split("red orange yellow lime green teal aqua azure blue violet purple rose", names, " ")
        print names[int(12 * turn + 12.5) % 12 + 1] }'
}

@test "flame: palettes" {
    for palette in red green blue aqua yellow purple orange; do
        hue "$palette" f | gives "$palette"
    done
    hue io f | gives blue
    hue wakeup f | gives aqua
    for stack in 'f_[j]' 'f_[i]' 'f_[k]' a::f org/A f; do hue java "$stack"; done | gives green aqua orange yellow green red
    for stack in 'JS:f /a.js' Stub:f 'f_[j]' f; do hue js "$stack"; done | gives green aqua aqua red
    for stack in Perl_f a::f 'f_[k]'; do hue perl "$stack"; done | gives green yellow orange
    for stack in f 'a;--;b;f' 'f_[w]'; do hue chain "$stack"; done | gives blue aqua aqua
    flame <<<'a;-;-- 1' | attribute -- fill | gives 'rgb(160,160,160)'
    flame --bgcolors '#123456' <<<'a 1' | holds '#123456'
}

@test "flame: a name has the same colour in every graph, unless random" {
    flame <<<'x;y;f_[k] 9' | attribute f fill >colour
    flame <<<'a;f 1' | attribute f fill | same_as cat colour
    seq -f 'f%g 1' 20 >in
    flame --workers 1 in | same_as flame --workers 3 in
    for graph in one other; do flame --random in | tee $graph | titles | wc -l | gives 21; done
    run -1 cmp -s one other
}

@test "flame: --cp keeps palette.map whole" {
    lines '->rgb(1,1,1)' 'gone->rgb(2,2,2)' 'operator->->rgb(3,3,3)' >palette.map
    flame --cp --colors blue -o svg <<<'operator->;new 1'
    attribute 'operator->' fill <svg | gives 'rgb(3,3,3)'
    gives '->rgb(1,1,1)' 'gone->rgb(2,2,2)' "new->$(attribute new fill <svg)" 'operator->->rgb(3,3,3)' <palette.map
    flame --cp <<<'new 1' | attribute new fill | gives "$(attribute new fill <svg)"
}

@test "flame: --nameattr" {
    printf 'a\thref=x?a=1&b=2&amp;c\tclass=k\tg_extra=class="z" opacity=".5"\nb\ttitle=<B>\n' >attributes
    flame --nameattr attributes <<<'a;b 1' >svg
    holds '<a class="k" xlink:href="x?a=1&amp;b=2&amp;c" target="_top" opacity=".5">' <svg
    titles <svg | holds '&lt;B&gt;'
    refuses 'line 1: expected a name' flame --nameattr "$FOLDED/crlf.folded" "$FOLDED/crlf.folded"
}

# shellcheck disable=SC2016 # The backticks are those of libraries.
@test "flame: --nameattr finds a function under its library, line and tier" {
    printf 'a\thref=one\nb_[k]\thref=two\nlib`c\thref=three\nc\thref=four\nJS:d\thref=five\n' >attributes
    flame --nameattr attributes <<<'lib`a:a.c:3;[kernel.kallsyms]`b_[k];lib`c;JS:*d 1' |
        grep -o '<a xlink:href="[a-z]*' | cut -d'"' -f2 | gives one two three five
}

@test "flame: any name gives well-formed XML" {
    awk 'BEGIN {
        srand(1)
        count = split("< > & \" ]]> -- \357\277\276 \355\240\200 \364\220\200\200 \300\200 \342\202", parts, " ")
        for (line = 0; line < 500; line++) {
            printf "f"
            for (i = 0; i < 40; i++)
                printf "%s", rand() < 0.3 ? parts[1 + int(rand() * count)] : sprintf("%c", 11 + int(rand() * 245))
            print "x\001 1"
        }
    }' >in
    odd=$(head -n 1 in)
    for encoding in UTF-8 ISO-8859-1; do
        flame --strict --width 90000 --encoding "$encoding" --title "$odd" --subtitle "$odd" --notes "$odd--" \
            --fonttype "$odd" --countname "$odd" --nametype "$odd" in | titles | grep -c '^f' >count
        (($(<count) >= 500))
    done
    flame "$FOLDED/control-char.folded" | titles | holds $'blk\xef\xbf\xbdx'
}

@test "flame: without usable input it draws the reason" {
    refuses 'no samples' flame <<<'a 0'
    xmllint --xpath 'string(/)' out | holds 'no samples'
}

@test "flame: the rust, python and space palettes, with a legend" {
    for stack in shop::f '<core::A as B>::f' memcpy; do hue rust "$stack"; done | gives green yellow red
    for stack in 'f (a.py:1)' 'py::f:/usr/lib/python3/os.py' _PyEval; do hue python "$stack"; done | gives green aqua yellow
    for stack in 'f_[.]' 'f_[k]' 'f_[j]'; do hue space "$stack"; done | gives blue orange green
    flame --colors space <<<'f 1' | xmllint --xpath 'string(//*[@id="legend"])' - | holds userkernel
}

@test "flame: --sort weight puts the widest sibling first" {
    lines 'a;x 1' 'a;y 2' 'b 7' | flame --sort weight --width 120 >svg
    for name in b a y x; do attribute "$name" x <svg; done | gives 10 80 80 100
    refuses 'time order' flame --sort weight --flamechart
}

@test "flame: widths and colours of a differential can follow either side" {
    lines 'gone;f 3 0' 'same 1 1' >in
    flame in | holds 'Stacks that vanished had 3, 75.00% of before.'
    flame --diff-width before --width 120 in | attribute gone width | gives 75
    flame --diff-width both --width 120 --diff-by total --colorblind in >svg
    attribute gone width <svg | gives 60
    attribute gone fill <svg | gives 'rgb(60,140,255)'
}

@test "flame: --terminal" {
    lines 'main;parse 3' $'main;\e[2Jreply 1' >in
    NO_COLOR=1 COLUMNS=32 flame --terminal in 2>/dev/null | gives 'Flame Graph: 4' \
        '|all____________________________' '|main 100.0%____________________' '|?[2Jr..|parse 75.0%____________'
    in_terminal 'stty cols 50; NO_COLOR=1 flame --terminal in' | awk 'NR == 2 { print length }' | gives 51
    NO_COLOR='' flame --terminal in | holds $'\e[38;5;16;48;'
    lines '# flamekit unit=ns' 'main 323323323' >timed
    flame --terminal timed | sed -n 1p | gives 'Flame Graph: 323.32 ms'
    flame --terminal --factor 1e-3 --countname us timed | sed -n 1p | gives 'Flame Graph: 323,323 us'
    in_terminal 'flame in' | tail -n 1 | holds --terminal
}

@test "flame: --terminal keeps wide characters and combining marks, and its rows line up" {
    local accent=$'\xcc\x81' right_to_left_override=$'\xe2\x80\xae'
    lines "a${right_to_left_override}b"$'\xff;x 1' "cafe$accent;y 1" '中文;z 1' '中文中文中文;w 1' >in
    NO_COLOR=1 flame --terminal --width 32 --title 火焰 in 2>/dev/null | gives '火焰: 4' \
        '|all____________________________' \
        "|a?b?___|cafe${accent}___|中文___|中文.._" \
        '|x______|y______|z______|w______'
}

@test "flame: a crowded graph writes its widest frames, unless --minwidth is given" {
    { seq -f 'wide%g 2' 4000 && seq -f 'thin%g 1' 1000; } >in
    flame in | grep -c '^<g><title>' | gives 4001
    flame --minwidth 0.1 in | grep -c '^<g><title>' | gives 5001
    { seq -f 'wide%g 3' 2000 && seq -f 'thin%g 2' 2000; } >in
    flame in | grep -c '^<g><title>' | gives 4001
    echo 'more 2' | flame - in | grep -c '^<g><title>' | gives 2001
}

@test "flame: a reversed picture says so" {
    flame --reverse <<<'a;b 1' | xmllint --xpath 'string(//*[@id="origin"])' - | holds reversed
}

@test "flame: --colors dso asks a recording for its libraries, and says when text has none" {
    flame --colors dso "$ROOT/testdata/demo.perf" | xmllint --xpath 'string(//*[@id="legend"])' - | holds demo
    says 'make the text with fold --dso' flame --colors dso < <(lines 'a;b 1')
}
