//! Usage: rust-server PORT FILE. Answers every request with the file, on a thread per connection.
use std::io::{BufRead, BufReader, Result, Write};
use std::net::{TcpListener, TcpStream};
use std::{env, fs, thread};

fn serve(mut peer: &TcpStream, path: &str) -> Result<()> {
    peer.set_nodelay(true)?;
    for line in BufReader::new(peer).lines() {
        if line?.is_empty() {
            let page = fs::read(path)?;
            let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", page.len());
            peer.write_all(head.as_bytes())?;
            peer.write_all(&page)?;
        }
    }
    Ok(())
}

pub fn main() -> Result<()> {
    let words: Vec<String> = env::args().collect();
    for peer in TcpListener::bind(format!("127.0.0.1:{}", words[1]))?.incoming() {
        let (peer, path) = (peer?, words[2].clone());
        thread::spawn(move || serve(&peer, &path));
    }
    Ok(())
}
