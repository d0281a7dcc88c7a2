//! Takes the logs of pages, which cannot write files, over WebSockets on loopback. Each connection
//! becomes an ordinary log in the watched folder. `docs/limits.md` lists the bounds.

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, ensure};
use laglab_sim::ingest::game_log::is_game_log;
use laglab_sim::words::note::Note;
use tungstenite::handshake::HandshakeError;
use tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tungstenite::http::StatusCode;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, WebSocket};

use super::page_address::PageAddress;
use crate::platform;
use crate::udp::waking::{Waking, is_timeout};

const MAX_CONNECTIONS: usize = 16;
const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// Of each connection. One that sends faster is made to wait.
const MAX_BYTES_PER_S: f64 = 8e6;
/// What one watch writes for all pages.
const MAX_WRITTEN_BYTES: u64 = 16 << 30;
/// Each file counts for at least this much, which bounds how many there are.
const FILE_BYTES: u64 = 4 << 20;
const LONGEST_HANDSHAKE: Duration = Duration::from_secs(2);
const LISTEN_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Pages {
    shared: Arc<Shared>,
    /// With the path that a page must ask for.
    listener: Option<(TcpListener, String)>,
    next_try: Instant,
    connections: Vec<JoinHandle<Result<()>>>,
    /// Each trouble is told once, since a page tries again and again.
    told: Vec<String>,
}

struct Shared {
    folder: PathBuf,
    written_bytes: AtomicU64,
    is_closed: AtomicBool,
}

impl Pages {
    pub fn new(folder: PathBuf) -> Self {
        let mut pages = Self {
            shared: Arc::new(Shared {
                folder,
                written_bytes: AtomicU64::new(0),
                is_closed: AtomicBool::new(false),
            }),
            listener: None,
            next_try: Instant::now(),
            connections: Vec::new(),
            told: Vec::new(),
        };
        // The port is open before the watch says that it is up. The first step meets any error again, and tells it.
        let _ = pages.listen();
        pages.next_try = Instant::now();
        pages
    }

    /// Takes the pages that are waiting, and says what has newly gone wrong.
    pub fn step(&mut self) -> Vec<Note> {
        let mut troubles = Vec::from_iter(self.listen().and_then(|()| self.accept()).err());
        let ended = self.connections.extract_if(.., |it| it.is_finished());
        troubles.extend(ended.filter_map(|thread| thread.join().ok()?.err()));
        let mut notes = Vec::new();
        for text in troubles.iter().map(|it| format!("{it:#}")) {
            if !self.told.contains(&text) {
                notes.push(Note::warning(&text));
                self.told.push(text);
            }
        }
        notes
    }

    /// No port is opened for a user who has no page's logger, but one may be written at any time.
    fn listen(&mut self) -> Result<()> {
        if self.listener.is_some() || Instant::now() < self.next_try {
            return Ok(());
        }
        self.next_try = Instant::now() + LISTEN_INTERVAL;
        let Some(address) = PageAddress::if_given_out() else {
            return Ok(());
        };
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, address.port)).with_context(|| {
                let port = address.port;
                format!(
                    "pages cannot send here while port {port} is taken, perhaps by another watch"
                )
            })?;
        listener.set_nonblocking(true)?;
        self.listener = Some((listener, address.path()));
        Ok(())
    }

    fn accept(&mut self) -> Result<()> {
        let Some((listener, path)) = &self.listener else {
            return Ok(());
        };
        for stream in listener
            .incoming()
            .map_while(Result::ok)
            .take(MAX_CONNECTIONS)
        {
            ensure!(
                self.connections.len() < MAX_CONNECTIONS,
                "a page was turned away, since {MAX_CONNECTIONS} are connected"
            );
            let (shared, path) = (self.shared.clone(), path.clone());
            let serve = move || match shake_hands(&stream, &path)? {
                Some(socket) => shared.copy(socket),
                None => Ok(()),
            };
            let thread = thread::Builder::new().name("page".into());
            self.connections.push(thread.spawn(serve)?);
        }
        Ok(())
    }
}

impl Drop for Pages {
    /// Waits, so that all that pages have sent is in their files.
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::Relaxed);
        self.connections.drain(..).for_each(|it| drop(it.join()));
    }
}

/// Nothing, for whatever is not a WebSocket.
fn shake_hands<'a>(stream: &'a TcpStream, path: &str) -> Result<Option<WebSocket<Waking<'a>>>> {
    stream.set_nonblocking(true)?;
    let check_token = |request: &Request, response: Response| {
        if request.uri().path() == path {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    };
    let config = WebSocketConfig::default()
        .max_message_size(Some(MAX_MESSAGE_BYTES))
        .max_frame_size(Some(MAX_MESSAGE_BYTES));
    let started = Instant::now();
    let mut handshake =
        tungstenite::accept_hdr_with_config(Waking(stream), check_token, Some(config));
    loop {
        handshake = match handshake {
            Ok(socket) => return Ok(Some(socket)),
            Err(HandshakeError::Interrupted(rest)) if started.elapsed() < LONGEST_HANDSHAKE => {
                rest.handshake()
            }
            Err(HandshakeError::Failure(Error::Http(_))) => {
                return Err(anyhow!(
                    "a page with a wrong token was refused; if it is yours, write its logger again with `laglab init js`"
                ));
            }
            Err(_) => return Ok(None),
        };
    }
}

impl Shared {
    /// Writes what a page sends, until either side leaves.
    fn copy(&self, mut socket: WebSocket<Waking>) -> Result<()> {
        let (mut file, mut paid_until) = (None, Instant::now());
        let unwritable = || format!("cannot write a page's log in {}", self.folder.display());
        while !self.is_closed.load(Ordering::Relaxed) {
            let message = match socket.read() {
                Ok(message) => message,
                Err(Error::Io(error)) if is_timeout(&error) => continue,
                Err(Error::Capacity(_)) => {
                    return Err(anyhow!("a page was cut off for sending over 1 MiB at once"));
                }
                Err(_) => break,
            };
            let cost_s = message.len().max(1000) as f64 / MAX_BYTES_PER_S;
            paid_until = paid_until.max(Instant::now()) + Duration::from_secs_f64(cost_s);
            if message.is_text() {
                let lines = message.into_data();
                let file = match &mut file {
                    Some(file) => file,
                    None => {
                        ensure!(is_game_log(&lines), "what a page sent was not a game's log");
                        self.spend(FILE_BYTES)?;
                        let unix_s = platform::wall_clock().as_secs_f64();
                        let name = format!("page-{unix_s:.0}-");
                        let created = platform::create_in(&self.folder, &name, ".jsonl");
                        file.insert(created.with_context(unwritable)?)
                    }
                };
                self.spend(lines.len() as u64)?;
                file.write_all(&lines).with_context(unwritable)?;
            }
            thread::sleep(paid_until.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    fn spend(&self, bytes: u64) -> Result<()> {
        ensure!(
            self.written_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes <= MAX_WRITTEN_BYTES,
            "pages have sent all that one watch takes; start it again"
        );
        Ok(())
    }
}
