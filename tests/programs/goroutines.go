// Prints a dump of goroutines whose stacks are known, in the way that its argument names.
package main

import (
	"context"
	"os"
	"runtime/pprof"
	"sync"
	"syscall"
	"time"
)

type shop struct{ door chan int }

var started sync.WaitGroup

//go:noinline
func (s *shop) wait() { started.Done(); <-s.door }

//go:noinline
func descend[T any](s *shop, depth int, item T) {
	if depth == 0 {
		s.wait()
		return
	}
	descend(s, depth-1, item)
}

func main() {
	s := &shop{make(chan int)}
	started.Add(4)
	pprof.Do(context.Background(), pprof.Labels("till", "a \"b\""), func(context.Context) {
		for i := 0; i < 3; i++ {
			go func() { s.wait() }()
		}
	})
	go descend(s, 150, "x")
	started.Wait()
	time.Sleep(50 * time.Millisecond)
	switch os.Args[1] {
	case "panic":

		panic("first")
	case "quit":
		syscall.Kill(os.Getpid(), syscall.SIGQUIT)
		time.Sleep(time.Minute)
	case "debug=2":
		pprof.Lookup("goroutine").WriteTo(os.Stdout, 2)
	}
}
