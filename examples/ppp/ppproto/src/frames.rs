//! LCP packets (RFC 1661, section 5) in HDLC-like frames (RFC 1662), with none of ppproto's code.

use crc::{CRC_16_IBM_SDLC, Crc};

const FCS: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_SDLC);
const FLAG: u8 = 0x7e;
const ESCAPE: u8 = 0x7d;
const ESCAPED_BIT: u8 = 0x20;
/// The address, the control field, and the protocol number of LCP.
const HEADER: [u8; 4] = [0xff, 0x03, 0xc0, 0x21];

pub mod code {
    pub const CONFIGURE_REQUEST: u8 = 1;
    pub const CONFIGURE_ACK: u8 = 2;
    pub const CONFIGURE_NAK: u8 = 3;
    pub const CONFIGURE_REJECT: u8 = 4;
    pub const TERMINATE_REQUEST: u8 = 5;
    pub const TERMINATE_ACK: u8 = 6;
    pub const CODE_REJECT: u8 = 7;
    pub const ECHO_REQUEST: u8 = 9;
    pub const ECHO_REPLY: u8 = 10;
    pub const DISCARD_REQUEST: u8 = 11;
    pub const UNASSIGNED: u8 = 0x55;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packet {
    pub code: u8,
    pub id: u8,
    pub data: Vec<u8>,
}

impl Packet {
    pub fn bytes(&self) -> Vec<u8> {
        let length = (4 + self.data.len() as u16).to_be_bytes();
        [&[self.code, self.id], &length, &self.data[..]].concat()
    }

    /// As it goes down a serial line.
    pub fn frame(&self) -> Vec<u8> {
        let mut body = [&HEADER[..], &self.bytes()].concat();
        body.extend(FCS.checksum(&body).to_le_bytes());
        let escape = |byte: u8| match byte {
            ..0x20 | FLAG | ESCAPE => vec![ESCAPE, byte ^ ESCAPED_BIT],
            _ => vec![byte],
        };
        [FLAG].into_iter().chain(body.into_iter().flat_map(escape)).chain([FLAG]).collect()
    }
}

/// The LCP packets among the frames on a line. A damaged frame is dropped, as a peer would drop it.
pub fn packets(line: &[u8]) -> Vec<Packet> {
    line.split(|&byte| byte == FLAG).filter_map(|frame| packet(&unescaped(frame))).collect()
}

fn unescaped(frame: &[u8]) -> Vec<u8> {
    let mut bytes = frame.iter();
    let next = || match *bytes.next()? {
        ESCAPE => Some(bytes.next()? ^ ESCAPED_BIT),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

fn packet(frame: &[u8]) -> Option<Packet> {
    let (body, fcs) = frame.split_last_chunk().filter(|(body, _)| body.starts_with(&HEADER))?;
    let (&[code, id, high, low], data) = body[HEADER.len()..].split_first_chunk()?;
    let data = data.get(..usize::from(u16::from_be_bytes([high, low])).checked_sub(4)?)?.to_vec();
    (FCS.checksum(body).to_le_bytes() == *fcs).then_some(Packet { code, id, data })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_gives_back_its_packet_unless_it_is_damaged() {
        let packet = Packet { code: code::ECHO_REQUEST, id: FLAG, data: vec![0, ESCAPE, 0x41] };
        let mut frame = packet.frame();
        assert_eq!(packets(&frame), [packet]);
        let letter = frame.iter().position(|&byte| byte == 0x41).unwrap();
        frame[letter] = 0x42;
        assert_eq!(packets(&frame), []);
    }
}
