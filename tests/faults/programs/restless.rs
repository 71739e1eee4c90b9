//! Serves a page, and meanwhile has threads that panic, and children. Prints "round" after each
//! pass. Once there is a link called `overflow`, a thread overflows its stack as that says.
#[path = "../../../bench/programs/runtimes/page_server.rs"]
mod page_server;

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{panic, thread};

/// With its calls, the stack ends inside Ferry.
fn descend(with_calls: bool, depth: usize) -> usize {
    if depth == usize::MAX || (with_calls && !Path::new(".").exists()) {
        return 0;
    }
    let below = descend(with_calls, depth + 1);
    unsafe { std::ptr::read_volatile(&below) }
}

fn main() {
    thread::spawn(page_server::main);
    panic::set_hook(Box::new(|_| {}));
    loop {
        let panicking = thread::spawn(|| {
            thread::sleep(Duration::from_millis(20));
            panic::panic_any(7)
        });
        assert_eq!(panicking.join().unwrap_err().downcast_ref(), Some(&7));
        assert_eq!(Command::new("echo").arg("child").output().unwrap().stdout, b"child\n");
        if let Ok(how) = std::fs::read_link("overflow") {
            let small = thread::Builder::new().name("deep".into()).stack_size(64 << 10);
            let deep = small.spawn(move || {
                thread::sleep(Duration::from_millis(1));
                descend(how == Path::new("with_calls"), 0)
            });
            deep.unwrap().join().unwrap();
        }
        println!("round");
    }
}
