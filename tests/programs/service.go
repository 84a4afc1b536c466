// A service that labels its work by endpoint. It prints its address, keeps itself busy while it
// has a connection, and ends with that.
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	_ "net/http/pprof"
	"os"
	"runtime/pprof"
	"sort"
	"time"
)

var sink int

func search(http.ResponseWriter, *http.Request) {
	numbers := make([]int, 20000)
	for i := range numbers {
		numbers[i] = i * 7919 % 10007
	}
	sort.Ints(numbers)
	sink += numbers[0]
}

func checkout(http.ResponseWriter, *http.Request) {
	sum := sha256.Sum256(make([]byte, 1<<20))
	sink += int(sum[0])
}

func handle(path string, handler http.HandlerFunc) {
	http.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		pprof.Do(r.Context(), pprof.Labels("endpoint", path, "method", r.Method), func(context.Context) { handler(w, r) })
	})
}

func request(method string, path string) {
	for end := time.Now().Add(20 * time.Millisecond); time.Now().Before(end); {
		http.DefaultServeMux.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(method, path, nil))
	}
}

func keepBusy() {
	for {
		request("GET", "/search")
		request("POST", "/search")
		request("POST", "/checkout")
	}
}

func main() {
	handle("/search", search)
	handle("/checkout", checkout)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	fmt.Println(listener.Addr())
	server := http.Server{ConnState: func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			go keepBusy()
		} else if state == http.StateClosed {
			os.Exit(0)
		}
	}}
	go server.Serve(listener)
	time.Sleep(5 * time.Minute)
}
