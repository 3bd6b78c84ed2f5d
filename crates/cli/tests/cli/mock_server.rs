//! An HTTP server on a loopback port, which replaces an LLM server or the Hugging Face hub.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;

#[derive(Clone)]
pub struct Request {
    /// The number of requests that the server received before this one.
    pub index: usize,
    /// The request line and the headers, in lowercase.
    pub head: String,
    /// Null unless the body is JSON.
    pub body: Value,
    pub arrival_time: Instant,
}

pub struct MockServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockServer {
    /// `handle_request` returns the raw HTTP response. Each call runs on its own thread, so it may block.
    pub fn start(handle_request: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, handle_request) = (server.requests.clone(), Arc::new(handle_request));
        std::thread::spawn(move || {
            for (index, stream) in listener.incoming().enumerate() {
                let mut stream = stream.unwrap();
                let request = read_request(&stream, index);
                requests.lock().unwrap().push(request.clone());
                let handle_request = handle_request.clone();
                std::thread::spawn(move || stream.write_all(&handle_request(&request)));
            }
        });
        server
    }

    pub fn get_requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream, index: usize) -> Request {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap_or(0) > "\r\n".len() {}
    let head = head.to_lowercase();
    let content_length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(content_length.unwrap_or(0))).unwrap_or_default();
    Request { index, head, body, arrival_time: Instant::now() }
}

/// `status` is the status code and reason, optionally followed by header lines.
pub fn build_response(status: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}
