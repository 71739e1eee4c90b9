// Usage: go-server PORT FILE. Answers every request with the file.
package main

import (
	"bufio"
	"net"
	"os"
	"strconv"
)

func serve(peer net.Conn, reply []byte) {
	defer peer.Close()
	for lines := bufio.NewScanner(peer); lines.Scan(); {
		if len(lines.Bytes()) > 0 {
			continue
		}
		if _, err := peer.Write(reply); err != nil {
			return
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	page := must(os.ReadFile(os.Args[2]))
	head := "HTTP/1.1 200 OK\r\nContent-Length: " + strconv.Itoa(len(page)) + "\r\n\r\n"
	reply := append([]byte(head), page...)
	listener := must(net.Listen("tcp", "127.0.0.1:"+os.Args[1]))
	for {
		go serve(must(listener.Accept()), reply)
	}
}
