#!/usr/bin/env bats
# shellcheck disable=SC2016 # The backticks are part of names.
load helpers

setup_file() {
    export TABLE=$BATS_TEST_DIRNAME/../../testdata/macos/time-profile.xml
    export REPORT=$BATS_TEST_DIRNAME/../../testdata/macos/sample.txt
}

@test "xctrace: rows weigh their time, under their threads" {
    fold --strict "$TABLE" |
        gives 'My_App 1000000' 'My_App;main;main;sum<int> 1000000' 'My_App;main;sum<int> 2000000' 'io;[app] 3000000'
    fold --header "$TABLE" | holds 'event=time-profile unit=ns samples=6'
    fold --tid --dso --srcline "$TABLE" | holds 'My_App-7/16;app`main;app`sum<int>:sum.cc:4 2000000'
    fold --label state=Blocked "$TABLE" | gives 'io;[app] 2000000'
    fold --time +0.0035,+0.0045 "$TABLE" | gives 'io;[app] 1000000'
    sed -E 's/(<.?)weight/\1cycle-weight/g' "$TABLE" | fold --header | holds unit=cycles
}

@test "xctrace: rows that skip expat give what it would" {
    sed 's/<row>/<row >/' "$TABLE" | fold --timed --tid --label state | same_as fold --timed --tid --label state "$TABLE"
    xmllint --format "$TABLE" | fold --timed | same_as fold --timed "$TABLE"
    sed '4s/.*/<!--\n&\n-->/' "$TABLE" | fold | holds 'My_App;main;sum<int> 1000000'
}

@test "xctrace: damage is told with its line, and other exports get advice" {
    says 'line 6: the XML is damaged: it is cut off' fold < <(head -n 5 "$TABLE")
    gives 'My_App;main;main;sum<int> 1000000' 'My_App;main;sum<int> 2000000' <out
    refuses 'line 7: an element refers to one that is missing' fold < <(sed 's/ref="21"/ref="8"/' "$TABLE")
    refuses 'before this one are missing' fold < <(sed 's/id="14"/id="99999999999"/' "$TABLE")
    refuses 'no samples with weights' fold < <(sed -E 's/(<.?)weight/\1size/g' "$TABLE")
    refuses 'addresses but no names' fold < <(sed 's|<backtrace id="9">|&<text-addresses id="30">1 2</text-addresses>|' "$TABLE")
    refuses 'table of contents' fold < <(lines '<?xml version="1.0"?>' '<trace-toc></trace-toc>')
}

@test "sample: each frame keeps what its callees leave" {
    stacks=('app;main 1' 'app;main;-[View draw:] 4' 'app;main;-[View draw:];[unknown] 2' 'app;main;[app] 3' 'io_pool;wait 10')
    fold --strict "$REPORT" | gives "${stacks[@]}"
    { echo 'Sampling completed, processing symbols...' && sed 's/$/\r/' "$REPORT"; } | fold --strict | gives "${stacks[@]}"
    fold --tid --dso --srcline "$REPORT" | holds 'app-7/16;app`main:main.c:9;AppKit`-[View draw:] 4'
    cat "$REPORT" "$REPORT" | fold --header | holds 'unit=samples samples=40'
}

@test "sample: a damaged thread gives no false weights, and the next is read" {
    for damage in 's/! 2 /! 7 /' 's/! 2 /! two /' 's/! 2 /!   2 /'; do
        says 'line 9: ' fold < <(sed "$damage" "$REPORT")
        gives 'io_pool;wait 10' <out
    done
    refuses 'cut off' fold < <(head -n 8 "$REPORT")
}
