# shellcheck shell=bash
# For the tests that run Go programs.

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
