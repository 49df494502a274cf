//! The Boolean operations and quantification, on node numbers.

use super::cache::{Key, Op};
use super::kernel::{Applied, Kernel};
use super::store::{FALSE, Node, TRUE};

impl Kernel<'_, '_> {
    /// The two cofactors of a node at a level that is not below its own.
    #[inline(always)]
    pub fn split(&self, node: Node, level: u32) -> (Node, Node) {
        let (own, low, high) = self.store.read(node);
        if own == level { (low, high) } else { (node, node) }
    }

    #[inline(always)]
    pub fn level(&self, node: Node) -> u32 {
        self.store.read(node).0
    }

    /// One step of a recursion on two operands: `combine` joins their cofactors.
    #[inline(always)]
    fn descend(
        &mut self,
        op: Op,
        (f, g): (Node, Node),
        combine: impl Fn(&mut Self, Node, Node) -> Applied,
    ) -> Applied {
        let key = Key::new(op, f, g, 0);
        if let Some(known) = self.workspace.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let top = self.level(f).min(self.level(g));
        let ((f0, f1), (g0, g1)) = (self.split(f, top), self.split(g, top));
        let (low, high) = (combine(self, f0, g0)?, combine(self, f1, g1)?);
        let result = self.remake(top, (low, high), [(f, f0, f1), (g, g0, g1)])?;
        self.workspace.cache.put(key, result);
        Ok(result)
    }

    /// Like `make`, but spares the lookup when the result is one of the operands just split.
    #[inline(always)]
    pub fn remake<const N: usize>(
        &mut self,
        level: u32,
        (low, high): (Node, Node),
        operands: [(Node, Node, Node); N],
    ) -> Applied {
        match operands.into_iter().find(|&(_, l, h)| (l, h) == (low, high)) {
            Some((same, ..)) => Ok(same),
            None => self.make(level, low, high),
        }
    }

    pub fn and(&mut self, f: Node, g: Node) -> Applied {
        match (f.min(g), f.max(g)) {
            (FALSE, _) => Ok(FALSE),
            (f, g) if f == TRUE || f == g => Ok(g),
            pair => self.descend(Op::And, pair, Self::and),
        }
    }

    pub fn or(&mut self, f: Node, g: Node) -> Applied {
        match (f.min(g), f.max(g)) {
            (f, g) if f == FALSE || f == g => Ok(g),
            (TRUE, _) => Ok(TRUE),
            pair => self.descend(Op::Or, pair, Self::or),
        }
    }

    pub fn xor(&mut self, f: Node, g: Node) -> Applied {
        match (f.min(g), f.max(g)) {
            (FALSE, g) => Ok(g),
            (f, g) if f == g => Ok(FALSE),
            pair => self.descend(Op::Xor, pair, Self::xor),
        }
    }

    /// `f ∧ ¬g`
    pub fn minus(&mut self, f: Node, g: Node) -> Applied {
        if f == FALSE || g == TRUE || f == g {
            Ok(FALSE)
        } else if g == FALSE {
            Ok(f)
        } else {
            self.descend(Op::Minus, (f, g), Self::minus)
        }
    }

    /// Whether `f ∧ g` is satisfiable, as a terminal.
    pub fn meets(&mut self, f: Node, g: Node) -> Applied {
        let (f, g) = (f.min(g), f.max(g));
        if f <= TRUE || f == g {
            return Ok(f.min(TRUE));
        }
        self.search(Op::Meets, (f, g), Self::meets)
    }

    /// Whether `f ∧ ¬g` is satisfiable, as a terminal.
    pub fn exceeds(&mut self, f: Node, g: Node) -> Applied {
        if f == FALSE || g == TRUE || f == g {
            Ok(FALSE)
        } else if f == TRUE || g == FALSE {
            Ok(TRUE)
        } else {
            self.search(Op::Exceeds, (f, g), Self::exceeds)
        }
    }

    /// One step of a recursion that ends at the first cofactors that pass `test`.
    #[inline(always)]
    fn search(
        &mut self,
        op: Op,
        (f, g): (Node, Node),
        test: impl Fn(&mut Self, Node, Node) -> Applied,
    ) -> Applied {
        let key = Key::new(op, f, g, 0);
        if let Some(known) = self.workspace.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let top = self.level(f).min(self.level(g));
        let ((f0, f1), (g0, g1)) = (self.split(f, top), self.split(g, top));
        let result = if test(self, f0, g0)? == TRUE { TRUE } else { test(self, f1, g1)? };
        self.workspace.cache.put(key, result);
        Ok(result)
    }

    /// `(c ∧ f) ∨ (¬c ∧ g)`
    pub fn choose(&mut self, c: Node, f: Node, g: Node) -> Applied {
        if c == TRUE || f == g {
            return Ok(f);
        } else if c == FALSE {
            return Ok(g);
        } else if g == FALSE {
            return self.and(c, f);
        } else if f == TRUE {
            return self.or(c, g);
        }
        let key = Key::new(Op::Choose, c, f, g);
        if let Some(known) = self.workspace.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let top = self.level(c).min(self.level(f)).min(self.level(g));
        let [(c0, c1), (f0, f1), (g0, g1)] = [c, f, g].map(|node| self.split(node, top));
        let (low, high) = (self.choose(c0, f0, g0)?, self.choose(c1, f1, g1)?);
        let result = self.make(top, low, high)?;
        self.workspace.cache.put(key, result);
        Ok(result)
    }

    /// `∃ cube. f ∧ g`. With `UNPRIME`, new values become old ones on the way, which is right if no
    /// bit remains in both of its times.
    pub fn and_exists<const UNPRIME: bool>(&mut self, f: Node, g: Node, mut cube: Node) -> Applied {
        let (f, g) = if f == g { (TRUE, g) } else { (f.min(g), f.max(g)) };
        if f == FALSE || g == TRUE {
            return Ok(f);
        }
        let top = self.level(f).min(self.level(g));
        while self.level(cube) < top {
            cube = self.store.read(cube).2;
        }
        if cube == TRUE && !UNPRIME {
            return self.and(f, g);
        }
        let key = Key::new(if UNPRIME { Op::AndExistsUnprimed } else { Op::AndExists }, f, g, cube);
        if let Some(known) = self.workspace.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let ((f0, f1), (g0, g1)) = (self.split(f, top), self.split(g, top));
        let low = self.and_exists::<UNPRIME>(f0, g0, cube)?;
        let result = if self.level(cube) != top {
            let high = self.and_exists::<UNPRIME>(f1, g1, cube)?;
            if UNPRIME {
                self.make(top & !1, low, high)?
            } else {
                self.remake(top, (low, high), [(f, f0, f1), (g, g0, g1)])?
            }
        } else if low == TRUE {
            TRUE
        } else {
            let high = self.and_exists::<UNPRIME>(f1, g1, cube)?;
            self.or(low, high)?
        };
        self.workspace.cache.put(key, result);
        Ok(result)
    }

    /// `(∃ old. f ∧ g) ∧ ¬known[old := new]`. What is known is never built, so this costs no node
    /// if nothing is left.
    pub fn escapes(&mut self, f: Node, g: Node, known: Node) -> Applied {
        if f == FALSE || g == FALSE || known == TRUE {
            return Ok(FALSE);
        } else if (f, g, known) == (TRUE, TRUE, FALSE) {
            return Ok(TRUE);
        }
        let key = Key::new(Op::Escapes, f, g, known);
        if let Some(known) = self.workspace.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let top = self.level(f).min(self.level(g)).min(self.level(known) | 1);
        let ((f0, f1), (g0, g1)) = (self.split(f, top), self.split(g, top));
        let is_new = top & 1 == 1;
        let (known0, known1) = if is_new { self.split(known, top - 1) } else { (known, known) };
        let (low, high) = (self.escapes(f0, g0, known0)?, self.escapes(f1, g1, known1)?);
        let result = if is_new { self.make(top, low, high)? } else { self.or(low, high)? };
        self.workspace.cache.put(key, result);
        Ok(result)
    }

    /// Turns a function of old values into the same function of new ones.
    pub fn prime(&mut self, f: Node) -> Applied {
        if f <= TRUE {
            return Ok(f);
        }
        let key = Key::new(Op::Prime, f, 0, 0);
        if let Some(known) = self.workspace.cache.get(key) {
            return Ok(known);
        }
        self.tick()?;
        let (level, low, high) = self.store.read(f);
        let (low, high) = (self.prime(low)?, self.prime(high)?);
        let result = self.make(level | 1, low, high)?;
        self.workspace.cache.put(key, result);
        Ok(result)
    }
}
