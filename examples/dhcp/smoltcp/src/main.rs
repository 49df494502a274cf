//! Plays the server, the network and the clock of one `smoltcp` DHCP client, for `refine test`.

mod cable;
mod host;
mod server;

use std::io;

use serde::Deserialize;
use serde_json::json;
use smoltcp::time::{Duration, Instant};
use smoltcp::wire::DhcpMessageType;

use host::Host;
use server::{LEASE_SECONDS, Message};

/// The type `stimulus` of `Stimulus.rm`.
#[derive(Clone, Copy, Deserialize)]
enum Input {
    Absent,
    StartNone,
    StartValid,
    StartExpired,
    Offer,
    Ack,
    Nak,
    Select,
    Retry,
    GiveUp,
    Wake,
    T1,
    T2,
    Expire,
    Done,
}

#[derive(Deserialize)]
struct Request {
    #[serde(rename = "#reset", default)]
    reset: bool,
    input: Input,
}

/// Which timers run, as far as the messages on the cable tell. It never looks into the client.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Off,
    Discovering,
    Offered,
    Requesting,
    Bound,
    Renewing,
    Rebinding,
}

struct Bench {
    host: Host,
    stage: Stage,
    leased_at: Instant,
}

impl Bench {
    fn new() -> Self {
        Self { host: Host::new(), stage: Stage::Off, leased_at: Instant::ZERO }
    }

    fn play(&mut self, input: Input) -> Vec<Message> {
        let sent = self.act(input);
        self.stage = sent.iter().fold(self.stage, |stage, message| match message {
            Message::Discover => Stage::Discovering,
            Message::ReqSelect | Message::ReqReboot => Stage::Requesting,
            Message::ReqRenew => Stage::Renewing,
            Message::ReqRebind => Stage::Rebinding,
            Message::Decline | Message::Release | Message::Malformed => stage,
        });
        sent
    }

    fn act(&mut self, input: Input) -> Vec<Message> {
        use Stage::*;
        match (input, self.stage) {
            // smoltcp cannot be told of an earlier lease.
            (Input::StartNone | Input::StartValid | Input::StartExpired, Off) => {
                self.host = Host::new();
                self.host.poll()
            }
            (_, Off) => Vec::new(),
            // It takes the first offer, and requests it in the second half of the same poll.
            (Input::Offer, Discovering | Offered) => {
                self.stage = Offered;
                self.host.send(DhcpMessageType::Offer);
                self.host.receive();
                Vec::new()
            }
            (Input::Select, Offered) => self.host.poll(),
            (Input::Offer, _) => self.deliver(DhcpMessageType::Offer),
            (Input::Nak, _) => self.deliver(DhcpMessageType::Nak),
            (Input::Ack, stage) => {
                let sent = self.deliver(DhcpMessageType::Ack);
                if matches!(stage, Requesting | Renewing | Rebinding) {
                    (self.stage, self.leased_at) = (Bound, self.host.now);
                }
                sent
            }
            (Input::Retry, Discovering | Requesting | Renewing | Rebinding) => self.host.wait(),
            (Input::GiveUp, Requesting) => self.host.wait_for_the_last_time(),
            // It discovers for ever.
            (Input::GiveUp, Discovering) => self.host.wait(),
            // The defaults of section 4.4.5.
            (Input::T1, Bound) => self.wait_for_eighths(4),
            (Input::T2, Bound | Renewing) => self.wait_for_eighths(7),
            (Input::Expire, Bound | Renewing | Rebinding) => self.wait_for_eighths(8),
            _ => Vec::new(),
        }
    }

    fn deliver(&mut self, message_type: DhcpMessageType) -> Vec<Message> {
        self.host.send(message_type);
        self.host.poll()
    }

    fn wait_for_eighths(&mut self, eighths: u32) -> Vec<Message> {
        let lease = Duration::from_secs(LEASE_SECONDS.into());
        self.host.wait_until(self.leased_at + lease * eighths / 8)
    }
}

fn main() -> io::Result<()> {
    let mut bench = Bench::new();
    for line in io::stdin().lines() {
        let Request { reset, input } = serde_json::from_str(&line?)?;
        if reset {
            bench = Bench::new();
        }
        // Round 0 comes before the client is started.
        let sent = if reset { Vec::new() } else { bench.play(input) };
        let mut answer = json!({
            "using": bench.host.has_address(), "discover": false, "decline": false, "release": false,
            "reqSelect": false, "reqReboot": false, "reqRenew": false, "reqRebind": false,
        });
        for message in sent {
            answer[json!(message).as_str().unwrap_or_default()] = true.into();
        }
        println!("{answer}");
    }
    Ok(())
}
