//! Scalars packed into words.

use refine_lang::model::{Module, Value, VarId};

#[derive(Clone, Copy)]
pub struct Field {
    pub var: VarId,
    pub word: usize,
    pub shift: u32,
    /// Before it is shifted.
    pub mask: u64,
}

pub struct Layout {
    pub fields: Vec<Field>,
    /// At least 1.
    pub words: usize,
}

impl Layout {
    /// No scalar lies in two words.
    pub fn new(module: &Module, vars: &[VarId]) -> Self {
        let (mut word, mut used) = (0, 0);
        let field = |&var: &VarId| {
            let bits = module[var].sort.bits() as u32;
            if used + bits.max(1) > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Field { var, word, shift: used - bits, mask: (1 << bits) - 1 }
        };
        let fields = vars.iter().map(field).collect();
        Self { fields, words: word + 1 }
    }

    pub fn values<'a>(&'a self, packed: &'a [u64]) -> impl Iterator<Item = (VarId, Value)> {
        self.fields.iter().map(|it| (it.var, packed[it.word] >> it.shift & it.mask))
    }

    pub fn pack(&self, value: impl Fn(VarId) -> Value, packed: &mut [u64]) {
        packed.fill(0);
        self.fields.iter().for_each(|it| packed[it.word] |= value(it.var) << it.shift);
    }
}
