// Makes 60 marking calls, from three goroutines.
package main

import "syscall"

func main() {
	done := make(chan bool)
	for i := 0; i < 3; i++ {
		go func() {
			for j := 0; j < 20; j++ {
				syscall.Getpgid(0)
			}
			done <- true
		}()
	}
	for i := 0; i < 3; i++ {
		<-done
	}
}
