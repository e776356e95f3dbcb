//! What rust-h11 leaves to its user: the messages, and a transport between a client and a server.

use h11::{Connection, ConnectionClosed, Data, EndOfMessage, Event, Headers, ProtocolError, Request, Response, Role};

/// Each piece of a body, and all of one whose length is declared.
const PIECE: &[u8] = b"hello";

enum Method {
    Get,
    Head,
    Connect,
}

/// Which header says where a body ends.
enum Framing {
    Unstated,
    Length,
    Chunks,
}

/// A further header of a request.
enum Wish {
    Nothing,
    Close,
    Upgrade,
    Continue,
}

/// Two ends. Each event that one sends, the other reads at once.
struct Link {
    client: Connection,
    server: Connection,
    /// The bytes, events and errors of this step.
    traffic: Vec<String>,
}

type Sent = Result<(), ProtocolError>;

impl Link {
    fn new() -> Self {
        let (client, server) = (Connection::new(Role::Client, None), Connection::new(Role::Server, None));
        Self { client, server, traffic: Vec::new() }
    }

    fn request(&mut self, method: Method, framing: Framing, wish: Wish) -> Sent {
        let (method, target) = match method {
            Method::Get => ("GET", "/"),
            Method::Head => ("HEAD", "/"),
            Method::Connect => ("CONNECT", "example.com:443"),
        };
        let wish = match wish {
            Wish::Nothing => None,
            Wish::Close => Some(("Connection", "close")),
            Wish::Upgrade => Some(("Upgrade", "websocket")),
            Wish::Continue => Some(("Expect", "100-continue")),
        };
        let headers = Headers::new([Some(("Host", "example.com")), header(framing), wish].into_iter().flatten())?;
        self.pass(Role::Client, Request::new_http11(method, headers, target)?.into())
    }

    fn inform(&mut self, status: u16) -> Sent {
        self.pass(Role::Server, Response::new_informational_http11(status, Headers::default(), "Go on")?.into())
    }

    fn respond(&mut self, status: u16, framing: Framing, closes: bool) -> Sent {
        let headers = Headers::new(header(framing).into_iter().chain(closes.then_some(("Connection", "close"))))?;
        self.pass(Role::Server, Response::new_final_http11(status, headers, "Here")?.into())
    }

    fn data(&mut self, role: Role) -> Sent {
        self.pass(role, Data { data: PIECE.to_vec(), ..Data::default() }.into())
    }

    fn end(&mut self, role: Role) -> Sent {
        self.pass(role, EndOfMessage::default().into())
    }

    fn close(&mut self, role: Role) -> Sent {
        self.pass(role, ConnectionClosed::default().into())
    }

    fn reuse(&mut self) -> Sent {
        self.client.start_next_cycle()?;
        self.server.start_next_cycle()
    }

    /// One end fails, by a write that goes wrong or by sending out of turn. In place of a head its peer reads
    /// nonsense, and in place of a body's rest the end of the stream.
    fn fail(&mut self, role: Role, is_misuse: bool) {
        let (sender, receiver) = self.ends(role);
        let is_in_body = sender.get_our_state() == h11::State::SendBody;
        let misuse = if is_in_body { ConnectionClosed::default().into() } else { EndOfMessage::default().into() };
        let sent = if is_misuse { sender.send(misuse) } else { Ok(sender.send_failed()).map(|()| None) };
        let read = read(receiver, if is_in_body { b"" } else { b"nonsense\r\n\r\n" });
        self.traffic.push(format!("{sent:?} {read:?}"));
    }

    /// Reads on when nothing more was sent.
    fn poll(&mut self, role: Role) -> Sent {
        let event = self.ends(role).1.next_event()?;
        self.traffic.push(format!("{event:?}"));
        Ok(())
    }

    fn pass(&mut self, role: Role, event: Event) -> Sent {
        let (sender, receiver) = self.ends(role);
        let bytes = sender.send(event)?;
        let event = match bytes.as_deref() {
            // A body of a declared length ends without a byte, and no bytes would mean the end of the stream.
            Some([]) => receiver.next_event()?,
            bytes => read(receiver, bytes.unwrap_or_default())?,
        };
        self.traffic.push(format!("{:?} {event:?}", bytes.as_deref().map(String::from_utf8_lossy)));
        Ok(())
    }

    /// The end that plays this role, and its peer.
    fn ends(&mut self, role: Role) -> (&mut Connection, &mut Connection) {
        match role {
            Role::Client => (&mut self.client, &mut self.server),
            Role::Server => (&mut self.server, &mut self.client),
        }
    }
}

fn header(framing: Framing) -> Option<(&'static str, &'static str)> {
    match framing {
        Framing::Unstated => None,
        Framing::Length => Some(("Content-Length", "5")),
        Framing::Chunks => Some(("Transfer-Encoding", "chunked")),
    }
}

fn read(receiver: &mut Connection, bytes: &[u8]) -> Result<Event, ProtocolError> {
    receiver.receive_data(bytes)?;
    receiver.next_event()
}
