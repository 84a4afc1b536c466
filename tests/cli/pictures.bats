#!/usr/bin/env bats
load helpers

setup_file() {
    export PICTURES=$BATS_TEST_DIRNAME/../../testdata/pictures
}

# edited FILE SCRIPT: leaves the picture, changed by sed, in `in`.
edited() {
    sed -E "$2" "$PICTURES/$1" >in
}

@test "pictures: flamegraph.pl's boxes come in any order, and labels place those of no width" {
    stacks=('all 3998' 'all;map<a> (2 args) 6000' 'b;x 1' 'c;y 1')
    fold --strict "$PICTURES/pixels.svg" 2>err | gives "${stacks[@]}"
    [ ! -s err ]
    iconv -t UTF-16 "$PICTURES/pixels.svg" | fold --strict | gives "${stacks[@]}"
    edited pixels.svg 's/y="21"/y="85"/; s/y="37"/y="69"/'
    says 'from the top down' fold in
    gives "${stacks[@]}" <out
    fold --header in >out
    lacks unit=samples out
}

@test "pictures: a box whose caller cannot be told stays with that caller" {
    edited pixels.svg 's/<text[^>]*>[a-z]*<.text>//'
    says 'which frame called 2 thin frames' fold in
    gives 'all 3998' 'all;map<a> (2 args) 6000' 'b 1' 'c 1' <out
}

@test "pictures: inferno's differential gives its widths alone, and says what is missing" {
    says 'second profile' fold "$PICTURES/percents.svg"
    gives '[not drawn] 10' 'main 60' 'main;read 30' <out
    holds 'too thin to draw' <err
    edited percents.svg 's/ fg:[xw]="[0-9]*"//g; s/ onload="[^"]*"//'
    fold in | gives '[not drawn] 10' 'main 60' 'main;read 30'
    fold --header in | holds unit=bytes
}

@test "pictures: the oldest graphs have their counts in handlers" {
    fold "$PICTURES/handlers.svg" | gives 'main 3' 'main;libc`read 7'
    fold --header "$PICTURES/handlers.svg" | holds unit=ms
    edited handlers.svg 's/main /run(La;)\&#10;V /'
    fold in | gives 'run(La:) V 3' 'run(La:) V;libc`read 7'
}

@test "pictures: rounded counts keep the total, and false ones are refused" {
    edited handlers.svg 's/\(7 ms/(11 ms/'
    says 'counts are rounded' fold in
    gives 'main;libc`read 10' <out
    edited handlers.svg 's/\(7 ms/(12 ms/'
    refuses 'do not add up' fold in
}

@test "pictures: a title with no count leaves its weight with the caller" {
    edited pixels.svg 's/>b \(1 [^<]*/>see the wiki/'
    says 'left out 1 frame with no count' fold in
    gives '[not drawn] 1' 'all 3998' 'all;map<a> (2 args) 6000' 'c;y 1' <out
}

@test "pictures: what is no single, whole graph is refused" {
    refuses 'cut off' fold < <(head -n 9 "$PICTURES/pixels.svg")
    edited pixels.svg '/<title>/d'
    refuses 'no frames' fold in
    edited pixels.svg '/100%/d'
    refuses 'titles are not' fold in
    edited pixels.svg '/100%/p'
    refuses 'side by side' fold in
    edited pixels.svg '/9,998/p'
    refuses overlap fold in
}

@test "pictures: entities are never expanded, and nesting and size have limits" {
    echo private >secret
    for entity in '"text"' 'SYSTEM "secret"'; do
        edited pixels.svg "2s/.*/<!DOCTYPE svg [<!ENTITY e $entity>]>/; s/>b \\(/>\\&e; (/"
        refuses 'never expanded' fold in
    done
    edited pixels.svg 's/>b \(/>\&e; (/'
    refuses 'never expanded' fold in
    refuses 'limit of 256' fold < <(head -n 3 "$PICTURES/pixels.svg" && printf '<g>%.0s' {1..256})
    for start in '<g>' '<g id="' '<!--'; do
        { head -n 3 "$PICTURES/pixels.svg" && echo "$start" && head -c 17M /dev/zero | tr '\0' a; } >in
        refuses 'limit of 16 MiB' fold in
    done
}

@test "pictures: async-profiler 2 names each box, and says if its stacks are reversed" {
    fold "$PICTURES/named.html" |
        gives '[main tid=7];App.run 1' '[main tid=7];App.run;byte[] 5' "[main tid=7];App.run;it's, a 4"
    fold --header "$PICTURES/named.html" | holds unit=bytes
    edited named.html 's/reverse = false/reverse = true/'
    fold in | gives '[main tid=7];App.run 1' '[main tid=7];byte[];App.run 5' "[main tid=7];it's, a;App.run 4"
}

@test "pictures: later versions of async-profiler pack names and positions" {
    stacks=('main 1' 'main;Äpp.get 4' 'main;Äpp.put 1' 'main;Äpp.put;Äpp.get 3' 'other 1')
    fold --strict "$PICTURES/keyed.html" | gives "${stacks[@]}"
    fold --header "$PICTURES/keyed.html" | holds unit=samples
    edited keyed.html 's/^n\(17/d=-2\n&/; s/$/\r/'
    says 'second profile' fold in
    gives "${stacks[@]}" <out
    for damage in 's/^n\(17/n(99/' 's/^f\(9,2/f(9,3/' 's/^n\(17\)/what/' '/^search/d'; do
        edited keyed.html "$damage"
        refuses 'cut off or damaged' fold in
    done
}
