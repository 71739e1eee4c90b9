// Beside the page server, does what Go needs signals for. Prints "round" after each pass.
package main

import (
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"
)

var callIntoC = func() {}
var nowhere *int

func recoverFromNil() {
	defer func() { _ = recover().(runtime.Error) }()
	*nowhere = 1
}

// Only a signal can stop the spinner for the collector.
func collectBesideSpinner() {
	var done atomic.Bool
	go func() {
		for !done.Load() {
		}
	}()
	runtime.GC()
	done.Store(true)
}

func stayRestless() {
	for ; ; time.Sleep(50 * time.Millisecond) {
		recoverFromNil()
		collectBesideSpinner()
		callIntoC()
		if string(must(exec.Command("echo", "child").Output())) != "child\n" {
			panic("the child's output is wrong")
		}
		must(os.Stdout.WriteString("round\n"))
	}
}

func init() {
	go stayRestless()
}
