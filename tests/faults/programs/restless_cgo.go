package main

// #include <unistd.h>
import "C"
import "os"

func init() {
	callIntoC = func() {
		if int(C.getpid()) != os.Getpid() {
			panic("C and Go disagree")
		}
	}
}
