//! A host that runs smoltcp's client as the crate's own example does, on a simulated clock.

use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::socket::dhcpv4::{Event, RetryConfig, Socket};
use smoltcp::time::{Duration, Instant};
use smoltcp::wire::{DhcpMessageType, IpCidr};

use crate::cable::Cable;
use crate::server::{self, CLIENT_MAC, Heard, Message};

/// The time that a message takes, so that no two arrive at one instant.
const LATENCY: Duration = Duration::from_millis(1);

pub struct Host {
    pub now: Instant,
    cable: Cable,
    interface: Interface,
    sockets: SocketSet<'static>,
    client: SocketHandle,
    /// Of the client's last message.
    transaction_id: u32,
}

impl Host {
    pub fn new() -> Self {
        let (mut cable, now) = (Cable::default(), Instant::ZERO);
        let interface = Interface::new(Config::new(CLIENT_MAC.into()), &mut cable, now);
        let mut sockets = SocketSet::new(Vec::new());
        let client = sockets.add(Socket::new());
        let mut host = Self { now, cable, interface, sockets, client, transaction_id: 0 };
        host.set_request_retries(u16::MAX);
        host
    }

    /// The test decides how often the client retransmits, so its own limits must not get in the way.
    fn set_request_retries(&mut self, retries: u16) {
        let mut config = RetryConfig::default();
        config.request_retries = retries;
        config.max_renew_timeout = config.min_renew_timeout;
        self.sockets.get_mut::<Socket>(self.client).set_retry_config(config);
    }

    pub fn has_address(&self) -> bool {
        self.interface.ipv4_addr().is_some()
    }

    /// Puts a message of the server on the cable.
    pub fn send(&mut self, message_type: DhcpMessageType) {
        self.now += LATENCY;
        self.cable.to_client.push_back(server::say(message_type, self.transaction_id));
    }

    /// The first half of a poll: the client reads, and has no chance to send.
    pub fn receive(&mut self) {
        self.interface.poll_ingress_single(self.now, &mut self.cable, &mut self.sockets);
    }

    /// Polls until the client has nothing more to do at this instant.
    pub fn poll(&mut self) -> Vec<Message> {
        let mut sent = Vec::new();
        loop {
            self.interface.poll(self.now, &mut self.cable, &mut self.sockets);
            if let Some(event) = self.sockets.get_mut::<Socket>(self.client).poll() {
                self.interface.update_ip_addrs(|addresses| {
                    addresses.clear();
                    if let Event::Configured(config) = event {
                        addresses.extend([IpCidr::Ipv4(config.address)]);
                    }
                });
            }
            for frame in std::mem::take(&mut self.cable.from_client) {
                match server::hear(&frame) {
                    Heard::Arp(reply) => self.cable.to_client.push_back(reply),
                    Heard::Dhcp(message, transaction_id) => {
                        sent.push(message);
                        self.transaction_id = transaction_id;
                    }
                }
            }
            if self.cable.to_client.is_empty() && self.alarm().is_none_or(|at| at > self.now) {
                return sent;
            }
        }
    }

    fn alarm(&mut self) -> Option<Instant> {
        self.interface.poll_at(self.now, &self.sockets)
    }

    pub fn wait_until(&mut self, instant: Instant) -> Vec<Message> {
        self.now = self.now.max(instant);
        self.poll()
    }

    /// Waits for the client's own next timer.
    pub fn wait(&mut self) -> Vec<Message> {
        let alarm = self.alarm().unwrap_or(self.now);
        self.wait_until(alarm)
    }

    /// The same, with the client's patience spent.
    pub fn wait_for_the_last_time(&mut self) -> Vec<Message> {
        self.set_request_retries(0);
        let sent = self.wait();
        self.set_request_retries(u16::MAX);
        sent
    }
}

/// The deviations of the README once more, with whole polls only and no specification.
#[cfg(test)]
mod tests {
    use DhcpMessageType::{Ack, Nak, Offer};

    use super::*;

    fn selecting() -> Host {
        let mut host = Host::new();
        assert_eq!(host.poll(), [Message::Discover]);
        host.send(Offer);
        host
    }

    fn bound() -> Host {
        let mut host = selecting();
        assert_eq!(host.poll(), [Message::ReqSelect]);
        host.send(Ack);
        assert!(host.poll().is_empty() && host.has_address());
        host
    }

    #[test]
    fn a_refusal_takes_the_address_from_a_bound_client() {
        let mut host = bound();
        host.send(Nak);
        assert_eq!(host.poll(), [Message::Discover]);
        assert!(!host.has_address());
    }

    #[test]
    fn a_second_acknowledgement_starts_the_lease_again() {
        let mut host = bound();
        let (renewal, delay) = (host.alarm().unwrap(), Duration::from_secs(3600));
        host.now += delay;
        host.send(Ack);
        host.poll();
        assert_eq!(host.alarm(), Some(renewal + delay + LATENCY));
    }

    #[test]
    fn an_acknowledgement_behind_an_offer_binds_with_no_request() {
        let mut host = selecting();
        host.send(Ack);
        assert!(host.poll().is_empty() && host.has_address());
    }

    #[test]
    fn a_refusal_behind_an_offer_starts_a_new_discovery() {
        let mut host = selecting();
        host.send(Nak);
        assert_eq!(host.poll(), [Message::Discover]);
    }
}
