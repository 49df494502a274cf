//! Plays the user, the peer and the clock of one `smoltcp` TCP socket, for `refine test`.

mod link;

use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use smoltcp::iface::{Config, Interface, PollResult, SocketHandle, SocketSet};
use smoltcp::socket::tcp::{RecvError, Socket, SocketBuffer, State};
use smoltcp::time::Instant;
use smoltcp::wire::{HardwareAddress, IpCidr, TcpControl};

use link::{HOST, Header, Link, PEER, PORT, Segment};

// The constants of `Segments.rm`.
const M: u32 = 8;
const W: u32 = 2;
const B: usize = 1;

/// The real window. It is wide, so that it does not close while an ACK is delayed.
const WINDOW: u32 = 1024;

#[derive(Clone, Copy, Deserialize)]
enum Call {
    OpenPassive,
    OpenActive,
    Send,
    Close,
    Abort,
}

#[derive(Deserialize)]
struct Request {
    #[serde(rename = "#reset", default)]
    reset: bool,
    #[serde(rename = "#time", default)]
    seconds: f64,
    call: Option<Call>,
    arrive: Option<Segment>,
}

struct Bench {
    link: Link,
    interface: Interface,
    sockets: SocketSet<'static>,
    handle: SocketHandle,
    /// The number after the highest that the host has sent.
    sent_to: u32,
    /// The number after the text that the user has read.
    read_to: u32,
}

fn new_socket() -> Socket<'static> {
    let buffer = |size| SocketBuffer::new(vec![0; size]);
    let mut socket = Socket::new(buffer(WINDOW as usize), buffer(B));
    socket.set_nagle_enabled(false);
    socket
}

/// The real number nearest to `anchor` that leaves the remainder `small`.
fn near(anchor: u32, small: u32) -> u32 {
    let lowest = anchor.wrapping_sub(M / 2);
    lowest.wrapping_add(small.wrapping_sub(lowest) % M)
}

impl Bench {
    fn new() -> Self {
        let mut link = Link::default();
        let mut interface =
            Interface::new(Config::new(HardwareAddress::Ip), &mut link, Instant::ZERO);
        interface.update_ip_addrs(|addresses| addresses.extend([IpCidr::new(HOST.into(), 24)]));
        let mut sockets = SocketSet::new(Vec::new());
        let handle = sockets.add(new_socket());
        Self { link, interface, sockets, handle, sent_to: 0, read_to: 0 }
    }

    fn socket(&mut self) -> &mut Socket<'static> {
        self.sockets.get_mut(self.handle)
    }

    /// A call that is refused shows in that nothing happens.
    fn call(&mut self, call: Call) {
        // Each connection then has the same initial number, so a run survives the cutting of another.
        if self.socket().state() == State::Closed {
            *self = Self::new();
        }
        let socket = self.sockets.get_mut::<Socket>(self.handle);
        match call {
            Call::OpenPassive => _ = socket.listen(PORT),
            Call::OpenActive => _ = socket.connect(self.interface.context(), (PEER, PORT), PORT),
            Call::Send => _ = socket.send_slice(&[0]),
            Call::Close => socket.close(),
            Call::Abort => socket.abort(),
        }
    }

    /// Gives the segment real numbers that lie to SND.UNA and the window as the small ones do.
    fn arrive(&mut self, mut header: Header) {
        use State::*;
        let socket = self.socket();
        let state = socket.state();
        let control = matches!(state, SynSent | SynReceived | FinWait1 | Closing | LastAck);
        let flight = socket.send_queue() as u32 + u32::from(control);
        let finished = socket.recv_slice(&mut []) == Err(RecvError::Finished);
        header.ack = header.ack.map(|ack| near(self.sent_to.wrapping_sub(flight), ack));
        if matches!(state, Closed | Listen | SynSent) {
            // The peer starts around 0, so that its numbers often wrap.
            header.seq = near(0, header.seq);
            self.read_to = header.seq.wrapping_add(1);
        } else {
            let expected = self.read_to.wrapping_add(finished.into());
            header.seq = near(expected, header.seq);
            if (W..M / 2).contains(&header.seq.wrapping_sub(expected)) {
                header.seq = header.seq.wrapping_add(WINDOW);
            }
        }
        self.link.send(&header);
    }

    fn state(&mut self) -> String {
        format!("{:?}", self.socket().state())
    }

    /// What the host has just sent, with small numbers.
    fn sent(&mut self) -> Vec<Value> {
        let mut messages = Vec::new();
        for header in std::mem::take(&mut self.link.from_host) {
            let end = header.seq.wrapping_add(header.len + header.control.len() as u32);
            let further = end.wrapping_sub(self.sent_to).cast_signed() > 0;
            if header.control == TcpControl::Syn || (header.control != TcpControl::Rst && further) {
                self.sent_to = end;
            }
            let small =
                Header { seq: header.seq % M, ack: header.ack.map(|ack| ack % M), ..header };
            messages.push(json!({"state": self.state(), "send": Segment::from(small)}));
        }
        messages
    }

    /// A poll, step by step, so that each segment is shown with the state in which it was sent.
    fn answer(&mut self, now: Instant) -> Value {
        self.interface.poll_ingress_single(now, &mut self.link, &mut self.sockets);
        let mut messages = self.sent();
        while self.interface.poll_egress(now, &mut self.link, &mut self.sockets) != PollResult::None
        {
            messages.extend(self.sent());
        }
        let state = self.state();
        if messages.last().is_none_or(|last| last["state"] != state) {
            messages.push(json!({"state": state}));
        }
        let read = self.socket().recv_slice(&mut [0; WINDOW as usize]).unwrap_or(0);
        self.read_to = self.read_to.wrapping_add(read as u32);
        if read > 0 {
            messages[0]["deliver"] = read.into();
        }
        if messages.len() == 1 { messages.remove(0) } else { messages.into() }
    }
}

fn main() -> io::Result<()> {
    let mut bench = Bench::new();
    for line in io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        if request.reset {
            bench = Bench::new();
            println!("{}", json!({"state": "Closed", "send": null, "deliver": null}));
            continue;
        }
        if let Some(call) = request.call {
            bench.call(call);
        }
        if let Some(segment) = request.arrive {
            bench.arrive(segment.into());
        }
        println!("{}", bench.answer(Instant::from_millis((request.seconds * 1e3).round() as i64)));
    }
    Ok(())
}
