//! The shell and the progress bar, on the terminal that util-linux's `script` makes.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::sandbox::Sandbox;

crate::tests![hive_is_edited_completed_and_stopped, grunt_is_too];

/// Far more than any step needs, so that a busy machine fails no test.
const PATIENCE: Duration = Duration::from_secs(120);

/// What the editor sends when it starts to read a line.
const READING: &str = "\x1b[?2004h";

pub struct Screen {
    child: Child,
    arriving: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Screen {
    pub fn open(sandbox: &Sandbox, command: &str) -> Self {
        let mut script = sandbox.command("script");
        script.args(["-qec", &format!("stty cols 200 rows 50; exec {command}"), "/dev/null"]);
        let mut child = script
            .env("TERM", "xterm")
            .env_remove("NO_COLOR")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut output, (sender, arriving)) = (child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            let mut block = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut block) {
                _ = sender.send(block[..length].to_vec());
            }
        });
        let mut screen = Self { child, arriving, unread: Vec::new() };
        screen.until(READING);
        screen
    }

    /// All that has been shown since the last call, as far as `words`.
    fn until(&mut self, words: &str) -> String {
        loop {
            if let Some(at) =
                self.unread.windows(words.len()).position(|window| window == words.as_bytes())
            {
                return String::from_utf8_lossy(&Vec::from_iter(
                    self.unread.drain(..at + words.len()),
                ))
                .into_owned();
            }
            let block = self.arriving.recv_timeout(PATIENCE);
            self.unread.extend(block.unwrap_or_else(|_| {
                panic!("no {words:?} in {:?}", String::from_utf8_lossy(&self.unread))
            }));
        }
    }

    fn press(&mut self, keys: &str) {
        self.child.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// Gives all that is shown before the next prompt.
    pub fn enter(&mut self, keys: &str) -> String {
        self.press(keys);
        self.until(READING)
    }

    pub fn quit(mut self) {
        self.press("\x04");
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[track_caller]
fn assert_shows(screen: String, words: &str) {
    assert!(screen.contains(words), "no {words:?} in {screen:?}");
}

fn hive_is_edited_completed_and_stopped() {
    let sandbox = Sandbox::new();
    let mut screen = Screen::open(&sandbox, "skep hive");
    assert_shows(
        screen.enter("create table people\ras select 'Ann' nickname;\r"),
        "\x1b[1;34mcreate\x1b[0m",
    );
    assert_shows(
        screen.enter("sele\t 1 from peop\t where sounde\t(nickn\t) = 'A500';\r"),
        "│   1 │",
    );
    assert_shows(screen.enter("selec;\r"), "FAILED");
    screen.enter("half a statement\x03");
    screen.press("select transform(nickname) using 'sleep 600' from people;\r");
    screen.until("4 B of 4 B, 1 rows");
    assert_shows(screen.enter("\x03"), "cancelled");
    assert_shows(screen.enter("select 6 * 7;\r"), "│  42 │");
    screen.quit();
    let mut again = Screen::open(&sandbox, "skep hive > out");
    again.enter("\x1b[A\r");
    again.quit();
    assert_eq!(std::fs::read_to_string(sandbox.path("out")).unwrap(), "42\n");
}

fn grunt_is_too() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "ann\n");
    let mut screen = Screen::open(&sandbox, "skep pig");
    screen.enter("people = load 'rows'\ras (nickname:chararray);\r");
    screen.enter("loud = fore\t peop\t gener\t UPP\t(nickn\t) as name;\r");
    assert_shows(screen.enter("dump loud\r"), "│ ANN  │");
    screen.quit();
}
