//! A link in memory, and the IP packets that carry segments over it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use smoltcp::phy::{ChecksumCapabilities, Device, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::time::Instant;
use smoltcp::wire::{
    IpProtocol, Ipv4Address, Ipv4Packet, Ipv4Repr, TcpControl, TcpPacket, TcpRepr, TcpSeqNumber,
};

pub const HOST: Ipv4Address = Ipv4Address::new(192, 0, 2, 1);
pub const PEER: Ipv4Address = Ipv4Address::new(192, 0, 2, 2);
pub const PORT: u16 = 7000;

/// The type `segment` of `Segments.rm`.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Segment {
    Syn { seq: u32 },
    SynAck { seq: u32, ack: u32 },
    Ack { seq: u32, ack: u32, len: u32 },
    Fin { seq: u32, ack: u32, len: u32 },
    Rst { seq: u32 },
    RstAck { seq: u32, ack: u32 },
    Bare { seq: u32, len: u32 },
}

pub struct Header {
    pub control: TcpControl,
    pub seq: u32,
    pub ack: Option<u32>,
    pub len: u32,
}

impl From<Segment> for Header {
    fn from(segment: Segment) -> Self {
        let (control, seq, ack, len) = match segment {
            Segment::Syn { seq } => (TcpControl::Syn, seq, None, 0),
            Segment::SynAck { seq, ack } => (TcpControl::Syn, seq, Some(ack), 0),
            Segment::Ack { seq, ack, len } => (TcpControl::None, seq, Some(ack), len),
            Segment::Fin { seq, ack, len } => (TcpControl::Fin, seq, Some(ack), len),
            Segment::Rst { seq } => (TcpControl::Rst, seq, None, 0),
            Segment::RstAck { seq, ack } => (TcpControl::Rst, seq, Some(ack), 0),
            Segment::Bare { seq, len } => (TcpControl::None, seq, None, len),
        };
        Self { control, seq, ack, len }
    }
}

impl From<Header> for Segment {
    fn from(Header { control, seq, ack, len }: Header) -> Self {
        match (control, ack) {
            (TcpControl::Syn, None) => Self::Syn { seq },
            (TcpControl::Syn, Some(ack)) => Self::SynAck { seq, ack },
            (TcpControl::Rst, None) => Self::Rst { seq },
            (TcpControl::Rst, Some(ack)) => Self::RstAck { seq, ack },
            (TcpControl::Fin, Some(ack)) => Self::Fin { seq, ack, len },
            (_, Some(ack)) => Self::Ack { seq, ack, len },
            (_, None) => Self::Bare { seq, len },
        }
    }
}

impl Header {
    fn parse(packet: &[u8]) -> smoltcp::wire::Result<Self> {
        let tcp = TcpPacket::new_checked(Ipv4Packet::new_checked(packet)?.payload())?;
        let tcp = TcpRepr::parse(&tcp, &HOST.into(), &PEER.into(), &Default::default())?;
        Ok(Self {
            control: tcp.control,
            seq: tcp.seq_number.0.cast_unsigned(),
            ack: tcp.ack_number.map(|ack| ack.0.cast_unsigned()),
            len: tcp.payload.len() as u32,
        })
    }

    fn packet(&self) -> Vec<u8> {
        let tcp = TcpRepr {
            src_port: PORT,
            dst_port: PORT,
            control: self.control,
            seq_number: TcpSeqNumber(self.seq.cast_signed()),
            ack_number: self.ack.map(|ack| TcpSeqNumber(ack.cast_signed())),
            window_len: u16::MAX,
            window_scale: None,
            max_seg_size: None,
            sack_permitted: false,
            sack_ranges: [None; 3],
            timestamp: None,
            payload: &vec![0; self.len as usize],
        };
        let ip = Ipv4Repr {
            src_addr: PEER,
            dst_addr: HOST,
            next_header: IpProtocol::Tcp,
            payload_len: tcp.buffer_len(),
            hop_limit: 64,
        };
        let checksums = ChecksumCapabilities::default();
        let mut packet = Ipv4Packet::new_unchecked(vec![0; ip.buffer_len() + ip.payload_len]);
        ip.emit(&mut packet, &checksums);
        let mut inner = TcpPacket::new_unchecked(packet.payload_mut());
        tcp.emit(&mut inner, &PEER.into(), &HOST.into(), &checksums);
        packet.into_inner()
    }
}

#[derive(Default)]
pub struct Link {
    to_host: VecDeque<Vec<u8>>,
    pub from_host: Vec<Header>,
}

impl Link {
    pub fn send(&mut self, header: &Header) {
        self.to_host.push_back(header.packet());
    }
}

pub struct Incoming(Vec<u8>);

pub struct Outgoing<'a>(&'a mut Vec<Header>);

impl Device for Link {
    type RxToken<'a> = Incoming;
    type TxToken<'a> = Outgoing<'a>;

    fn receive(&mut self, _: Instant) -> Option<(Incoming, Outgoing<'_>)> {
        Some((Incoming(self.to_host.pop_front()?), Outgoing(&mut self.from_host)))
    }

    fn transmit(&mut self, _: Instant) -> Option<Outgoing<'_>> {
        Some(Outgoing(&mut self.from_host))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.medium = Medium::Ip;
        capabilities.max_transmission_unit = 1500;
        capabilities
    }
}

impl RxToken for Incoming {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(&self.0)
    }
}

impl TxToken for Outgoing<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let mut packet = vec![0; length];
        let result = write(&mut packet);
        self.0.push(Header::parse(&packet).expect("the host sends only well-formed TCP"));
        result
    }
}
