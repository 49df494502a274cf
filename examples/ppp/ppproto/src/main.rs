//! Plays the peer, the serial line and the administrator of one `ppproto` link, for `refine test`.

mod frames;

use std::collections::BTreeMap;
use std::io;

use ppproto::Config;
use ppproto::pppos::{PPPoS, PPPoSAction};
use serde::Deserialize;

use frames::{Packet, code};

/// An Async-Control-Character-Map, which ppproto accepts.
const GOOD_OPTION: [u8; 6] = [2, 6, 0, 0, 0, 0];
/// Authentication by CHAP, which it does not.
const BAD_OPTION: [u8; 5] = [3, 5, 0xc2, 0x23, 5];
const NO_MAGIC_NUMBER: [u8; 4] = [0; 4];
/// Each answer names them all, so that `refine` knows that the adapter would show them.
const EVENTS: [&str; 7] = ["scr", "sca", "scn", "str", "sta", "scj", "ser"];

/// The type `stimulus` of `Spec.rm`.
#[derive(Clone, Copy, Deserialize)]
enum Input {
    Absent,
    Up,
    Down,
    Open,
    Close,
    Timeout,
    #[serde(rename = "RCRgood")]
    GoodRequest,
    #[serde(rename = "RCRbad")]
    BadRequest,
    #[serde(rename = "RCA")]
    Ack,
    #[serde(rename = "RCN")]
    Nak,
    #[serde(rename = "RTR")]
    TerminateRequest,
    #[serde(rename = "RTA")]
    TerminateAck,
    #[serde(rename = "RUC")]
    UnknownCode,
    #[serde(rename = "RXJmild")]
    MildReject,
    #[serde(rename = "RXJfatal")]
    FatalReject,
    #[serde(rename = "RXR")]
    EchoRequest,
}

#[derive(Deserialize)]
struct Request {
    #[serde(rename = "#reset", default)]
    reset: bool,
    input: Input,
}

#[derive(Default)]
struct Bench {
    /// It exists while the line is up, since ppproto knows no lower layer.
    link: Option<PPPoS<'static>>,
    is_wanted: bool,
    /// The last Configure-Request of the link, and whether the peer has replied to it.
    request: Packet,
    is_answered: bool,
    peer_id: u8,
}

fn closed_link() -> PPPoS<'static> {
    PPPoS::new(Config { username: b"user", password: b"password" })
}

impl Bench {
    /// The packets that the link sends in answer.
    fn play(&mut self, input: Input) -> Vec<Packet> {
        match input {
            Input::Up if self.link.is_none() => {
                self.link = Some(closed_link());
                self.open_if_wanted();
            }
            Input::Down => self.link = None,
            Input::Open => {
                self.is_wanted = true;
                self.open_if_wanted();
            }
            // There is no call for it: all that a user can do is to drop the link.
            Input::Close => {
                self.is_wanted = false;
                self.link = self.link.take().map(|_| closed_link());
            }
            _ => {}
        }
        let frame = self.peer_packet(input).map(|packet| packet.frame()).unwrap_or_default();
        let Some(link) = &mut self.link else { return Vec::new() };
        let sent = frames::packets(&exchange(link, &frame));
        if let Some(request) = sent.iter().rfind(|it| it.code == code::CONFIGURE_REQUEST) {
            (self.request, self.is_answered) = (request.clone(), false);
        }
        sent
    }

    fn open_if_wanted(&mut self) {
        if let Some(link) = self.link.as_mut().filter(|_| self.is_wanted) {
            // It refuses if it is open already, and then Open changes nothing.
            link.open().ok();
        }
    }

    /// What the peer sends, if the line is up. It replies once to a request, as `OneReply` assumes.
    fn peer_packet(&mut self, input: Input) -> Option<Packet> {
        self.link.as_ref()?;
        self.peer_id = self.peer_id.wrapping_add(1);
        let (own, theirs) = (self.peer_id, self.request.id);
        let copy = |code: u8, data: &[u8]| Packet { code, id: theirs, data: data.to_vec() }.bytes();
        let (code, id, data) = match input {
            Input::GoodRequest => (code::CONFIGURE_REQUEST, own, GOOD_OPTION.to_vec()),
            Input::BadRequest => (code::CONFIGURE_REQUEST, own, BAD_OPTION.to_vec()),
            Input::Ack | Input::Nak if std::mem::replace(&mut self.is_answered, true) => {
                return None;
            }
            Input::Ack => (code::CONFIGURE_ACK, theirs, self.request.data.clone()),
            Input::Nak => (code::CONFIGURE_NAK, theirs, vec![2, 6, 0, 0x0a, 0, 0]),
            Input::TerminateRequest => (code::TERMINATE_REQUEST, own, Vec::new()),
            Input::TerminateAck => (code::TERMINATE_ACK, theirs, Vec::new()),
            Input::UnknownCode => (code::UNASSIGNED, own, Vec::new()),
            Input::MildReject => {
                (code::CODE_REJECT, own, copy(code::DISCARD_REQUEST, &NO_MAGIC_NUMBER))
            }
            Input::FatalReject => {
                (code::CODE_REJECT, own, copy(code::CONFIGURE_REQUEST, &self.request.data))
            }
            Input::EchoRequest => (code::ECHO_REQUEST, own, NO_MAGIC_NUMBER.to_vec()),
            // ppproto takes no time, so a timeout can only be one more poll.
            Input::Absent
            | Input::Up
            | Input::Down
            | Input::Open
            | Input::Close
            | Input::Timeout => {
                return None;
            }
        };
        Some(Packet { code, id, data })
    }
}

/// Feeds bytes to the link, and polls it until it has no more to send.
fn exchange(link: &mut PPPoS<'_>, mut received: &[u8]) -> Vec<u8> {
    let (mut inbox, mut outbox, mut line) = ([0; 2048], [0; 2048], Vec::new());
    loop {
        received = &received[link.consume(received, &mut inbox)..];
        match link.poll(&mut outbox, &mut inbox) {
            PPPoSAction::Transmit(length) => line.extend(&outbox[..length]),
            PPPoSAction::None if received.is_empty() => return line,
            PPPoSAction::None | PPPoSAction::Received(_) => {}
        }
    }
}

/// The event of `Spec.rm` for a packet. Any other code is an error in `refine`, under this name.
fn event(packet: &Packet) -> &'static str {
    match packet.code {
        code::CONFIGURE_REQUEST => "scr",
        code::CONFIGURE_ACK => "sca",
        code::CONFIGURE_NAK | code::CONFIGURE_REJECT => "scn",
        code::TERMINATE_REQUEST => "str",
        code::TERMINATE_ACK => "sta",
        code::CODE_REJECT => "scj",
        code::ECHO_REPLY => "ser",
        _ => "anotherPacket",
    }
}

fn main() -> io::Result<()> {
    let mut bench = Bench::default();
    for line in io::stdin().lines() {
        let Request { reset, input } = serde_json::from_str(&line?)?;
        if reset {
            bench = Bench::default();
        }
        // Round 0 only starts the automaton.
        let sent = if reset { Vec::new() } else { bench.play(input) };
        let mut answer = BTreeMap::from(EVENTS.map(|name| (name, false)));
        answer.extend(sent.iter().map(|it| (event(it), true)));
        println!("{}", serde_json::to_string(&answer)?);
    }
    Ok(())
}
