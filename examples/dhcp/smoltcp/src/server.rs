//! The frames of a DHCP server, and what it makes of the client's.

use serde::Serialize;
use smoltcp::phy::ChecksumCapabilities;
use smoltcp::wire::{
    ArpOperation, ArpPacket, ArpRepr, DHCP_CLIENT_PORT, DHCP_SERVER_PORT, DhcpMessageType,
    DhcpPacket, DhcpRepr, EthernetAddress, EthernetFrame, EthernetProtocol, EthernetRepr,
    IpProtocol, Ipv4Address, Ipv4Packet, Ipv4Repr, UdpPacket, UdpRepr,
};

pub const CLIENT_MAC: EthernetAddress = EthernetAddress([2, 0, 0, 0, 0, 2]);
const SERVER_MAC: EthernetAddress = EthernetAddress([2, 0, 0, 0, 0, 1]);
const SERVER_IP: Ipv4Address = Ipv4Address::new(192, 0, 2, 1);
const LEASED_IP: Ipv4Address = Ipv4Address::new(192, 0, 2, 100);

/// A year, so that no number of retransmissions runs into the next instant of the lease.
pub const LEASE_SECONDS: u32 = 365 * 24 * 3600;

/// The events of `Spec.rm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Message {
    Discover,
    Decline,
    Release,
    ReqSelect,
    ReqReboot,
    ReqRenew,
    ReqRebind,
    /// It fits no column of the RFC's tables 4 and 5, and is an error in `refine`.
    Malformed,
}

pub enum Heard {
    /// With its transaction id.
    Dhcp(Message, u32),
    /// The client asks for the server's hardware address, and this frame tells it.
    Arp(Vec<u8>),
}

pub fn hear(frame: &[u8]) -> Heard {
    parse(frame).unwrap_or(Heard::Dhcp(Message::Malformed, 0))
}

fn parse(frame: &[u8]) -> smoltcp::wire::Result<Heard> {
    let frame = EthernetFrame::new_checked(frame)?;
    if frame.ethertype() == EthernetProtocol::Arp {
        return Ok(Heard::Arp(arp_reply()));
    }
    let ip = Ipv4Packet::new_checked(frame.payload())?;
    let udp = UdpPacket::new_checked(ip.payload())?;
    let packet = DhcpPacket::new_checked(udp.payload())?;
    let dhcp = DhcpRepr::parse(&packet)?;
    let fields = (dhcp.client_ip, dhcp.requested_ip, dhcp.server_identifier);
    let message = match (dhcp.message_type, fields, ip.dst_addr()) {
        _ if udp.dst_port() != DHCP_SERVER_PORT => Message::Malformed,
        (DhcpMessageType::Discover, (Ipv4Address::UNSPECIFIED, _, None), _) => Message::Discover,
        (DhcpMessageType::Decline, ..) => Message::Decline,
        (DhcpMessageType::Release, ..) => Message::Release,
        (DhcpMessageType::Request, fields, destination) => match (fields, destination) {
            ((Ipv4Address::UNSPECIFIED, Some(LEASED_IP), server), Ipv4Address::BROADCAST) => {
                if server.is_some() {
                    Message::ReqSelect
                } else {
                    Message::ReqReboot
                }
            }
            ((LEASED_IP, None, None), SERVER_IP) => Message::ReqRenew,
            ((LEASED_IP, None, None), Ipv4Address::BROADCAST) => Message::ReqRebind,
            _ => Message::Malformed,
        },
        _ => Message::Malformed,
    };
    Ok(Heard::Dhcp(message, dhcp.transaction_id))
}

/// An offer, an acknowledgement or a refusal, as a broadcast.
pub fn say(message_type: DhcpMessageType, transaction_id: u32) -> Vec<u8> {
    let grants = message_type != DhcpMessageType::Nak;
    let dhcp = DhcpRepr {
        message_type,
        transaction_id,
        secs: 0,
        client_hardware_address: CLIENT_MAC,
        client_ip: Ipv4Address::UNSPECIFIED,
        your_ip: if grants { LEASED_IP } else { Ipv4Address::UNSPECIFIED },
        server_ip: Ipv4Address::UNSPECIFIED,
        router: None,
        subnet_mask: grants.then_some(Ipv4Address::new(255, 255, 255, 0)),
        relay_agent_ip: Ipv4Address::UNSPECIFIED,
        broadcast: false,
        requested_ip: None,
        client_identifier: None,
        server_identifier: Some(SERVER_IP),
        parameter_request_list: None,
        dns_servers: None,
        max_size: None,
        lease_duration: grants.then_some(LEASE_SECONDS),
        renew_duration: None,
        rebind_duration: None,
        additional_options: &[],
    };
    let udp = UdpRepr { src_port: DHCP_SERVER_PORT, dst_port: DHCP_CLIENT_PORT };
    let ip = Ipv4Repr {
        src_addr: SERVER_IP,
        dst_addr: Ipv4Address::BROADCAST,
        next_header: IpProtocol::Udp,
        payload_len: udp.header_len() + dhcp.buffer_len(),
        hop_limit: 64,
    };
    let checksums = ChecksumCapabilities::default();
    let mut packet = Ipv4Packet::new_unchecked(vec![0; ip.buffer_len() + ip.payload_len]);
    ip.emit(&mut packet, &checksums);
    udp.emit(
        &mut UdpPacket::new_unchecked(packet.payload_mut()),
        &ip.src_addr.into(),
        &ip.dst_addr.into(),
        dhcp.buffer_len(),
        |payload| dhcp.emit(&mut DhcpPacket::new_unchecked(payload)).expect("it was measured"),
        &checksums,
    );
    frame(EthernetAddress::BROADCAST, EthernetProtocol::Ipv4, &packet.into_inner())
}

fn arp_reply() -> Vec<u8> {
    let arp = ArpRepr::EthernetIpv4 {
        operation: ArpOperation::Reply,
        source_hardware_addr: SERVER_MAC,
        source_protocol_addr: SERVER_IP,
        target_hardware_addr: CLIENT_MAC,
        target_protocol_addr: LEASED_IP,
    };
    let mut packet = ArpPacket::new_unchecked(vec![0; arp.buffer_len()]);
    arp.emit(&mut packet);
    frame(CLIENT_MAC, EthernetProtocol::Arp, &packet.into_inner())
}

fn frame(dst_addr: EthernetAddress, ethertype: EthernetProtocol, payload: &[u8]) -> Vec<u8> {
    let header = EthernetRepr { src_addr: SERVER_MAC, dst_addr, ethertype };
    let mut frame = EthernetFrame::new_unchecked(vec![0; header.buffer_len() + payload.len()]);
    header.emit(&mut frame);
    frame.payload_mut().copy_from_slice(payload);
    frame.into_inner()
}
