// Writes each of Go's six kinds of profile to KIND.pprof. The heap has 2^DEPTH call paths.
// usage: profiles DEPTH
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"
)

var kept [][]byte

func keep(size int) { kept = append(kept, make([]byte, size)) }

//go:noinline
func left(depth int) { branch(depth, 64) }

//go:noinline
func right(depth int) { branch(depth, 128) }

func branch(depth int, size int) {
	if depth == 0 {
		keep(size)
		return
	}
	left(depth - 1)
	right(depth - 1)
}

func contend(lock *sync.Mutex, done *sync.WaitGroup) {
	for i := 0; i < 10; i++ {
		lock.Lock()
		for end := time.Now().Add(5 * time.Millisecond); time.Now().Before(end); {
		}
		lock.Unlock()
	}
	done.Done()
}

func create(kind string) *os.File {
	file, err := os.Create(kind + ".pprof")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 1
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)
	depth, _ := strconv.Atoi(os.Args[1])
	pprof.StartCPUProfile(create("cpu"))
	branch(depth, 0)
	var lock sync.Mutex
	var done sync.WaitGroup
	for i := 0; i < 4; i++ {
		done.Add(1)
		go contend(&lock, &done)
		go time.Sleep(time.Hour)
	}
	done.Wait()
	pprof.StopCPUProfile()
	runtime.GC()
	for _, kind := range []string{"allocs", "heap", "mutex", "block", "goroutine"} {
		pprof.Lookup(kind).WriteTo(create(kind), 0)
	}
}
