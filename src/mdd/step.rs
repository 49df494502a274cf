//! Images under relations that write only a few bits, and saturation with such relations.
//!
//! Ciardo, Lüttgen and Siminiceanu, "Saturation: an efficient iteration strategy for symbolic
//! state-space generation" (TACAS 2001). Zhao and Ciardo, "Symbolic CTL model checking of
//! asynchronous systems using constrained saturation" (ATVA 2009).

use super::cache::{Key, Op};
use super::kernel::{Applied, Kernel};
use super::space::SaturationEvent;
use super::store::{FALSE, Node, TRUE};

impl Kernel<'_, '_> {
    /// The image of `set` under `relation`, or its pre-image. The bits whose old levels are in the
    /// cube `written` move; all others keep their values.
    pub fn step<const FORWARD: bool>(
        &mut self,
        set: Node,
        relation: Node,
        mut written: Node,
    ) -> Applied {
        if set == FALSE || relation == FALSE {
            return Ok(FALSE);
        }
        let top = self.level(set).min(self.level(relation));
        while self.level(written) < top & !1 {
            written = self.store.read(written).2;
        }
        if written == TRUE {
            return self.and(set, relation);
        }
        let key =
            Key::new(if FORWARD { Op::Forward } else { Op::Backward }, set, relation, written);
        if let Some(known) = self.workspace.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let (bit, _, rest) = self.store.read(written);
        let level = top.min(bit);
        let ((s0, s1), (r0, r1)) = (self.split(set, level), self.split(relation, level));
        let children = if level < bit {
            (self.step::<FORWARD>(s0, r0, written)?, self.step::<FORWARD>(s1, r1, written)?)
        } else {
            let ((r00, r01), (r10, r11)) = (self.split(r0, bit + 1), self.split(r1, bit + 1));
            let (to_low, to_high) = if FORWARD { (r10, r01) } else { (r01, r10) };
            let mut arrive = |from_low: Node, from_high: Node| {
                let a = self.step::<FORWARD>(s0, from_low, rest)?;
                let b = self.step::<FORWARD>(s1, from_high, rest)?;
                self.or(a, b)
            };
            (arrive(r00, to_low)?, arrive(to_high, r11)?)
        };
        let result = self.remake(level, children, [(set, s0, s1)])?;
        self.workspace.cache.put(key, result);
        Ok(result)
    }

    /// Closes `set` under `firings`, which are sorted by their tops, adding only what is `within`.
    /// Results are remembered under `tag`, which must be different for each direction, list and
    /// tail of a list.
    pub fn saturate<const FORWARD: bool>(
        &mut self,
        set: Node,
        within: Node,
        firings: &[SaturationEvent],
        tag: u32,
    ) -> Applied {
        let can_grow = set > TRUE && within != FALSE && within != set;
        let Some(first) = firings.first().filter(|_| can_grow) else { return Ok(set) };
        if let Some(&known) = self.workspace.saturated.get(&(set, within, tag)) {
            return Ok(known);
        }
        self.tick()?;
        let base = self.workspace.pinned.len();
        self.workspace.pinned.extend([set; 3]);
        let level = self.level(set).min(self.level(within));
        let result = if level < first.top {
            let ((low, high), bounds) = (self.split(set, level), self.split(within, level));
            let closed_low = self.saturate::<FORWARD>(low, bounds.0, firings, tag)?;
            self.workspace.pinned[base + 1] = closed_low;
            let closed_high = self.saturate::<FORWARD>(high, bounds.1, firings, tag)?;
            self.remake(level, (closed_low, closed_high), [(set, low, high)])?
        } else {
            let (here, below) = firings.split_at(firings.partition_point(|f| f.top == first.top));
            let mut current = set;
            loop {
                let closed =
                    self.saturate::<FORWARD>(current, within, below, tag + here.len() as u32)?;
                current = closed;
                for firing in here {
                    let mut from = current;
                    for moves in &firing.after {
                        self.workspace.pinned[base + 1..].copy_from_slice(&[current, closed]);
                        from = self.saturate::<FORWARD>(from, within, &moves.firings, moves.tag)?;
                    }
                    let image = self.step::<FORWARD>(from, firing.relation, firing.written)?;
                    let image = self.and(image, within)?;
                    current = self.or(current, image)?;
                }
                if current == closed {
                    self.note_saturated(first.top);
                    break closed;
                }
                self.workspace.pinned[base + 1] = current;
                self.tidy();
            }
        };
        self.workspace.pinned.truncate(base);
        self.workspace.saturated.extend([set, result].map(|from| ((from, within, tag), result)));
        Ok(result)
    }
}
