//! Identifiers for NuSMV. Those that this hands out have no `#`, so the writer's own can use one.

use rustc_hash::FxHashMap;

/// The words that NuSMV 2.5 to 2.7 or nuXmv reserve.
const RESERVED: &str = "A ABF ABG AF AG ASSIGN AX BU COMPASSION COMPID COMPUTE COMPWFF CONSTANTS \
    CONSTRAINT CONSTARRAY CTLSPEC CTLWFF DEFINE E EBF EBG EF EG EX F FAIRNESS FALSE FROZENVAR FUN G \
    H IN INIT INVAR INVARSPEC ISA ITYPE IVAR Integer JUSTICE LTLSPEC LTLWFF MAX MDEFINE MIN MIRROR \
    MODULE NAME NEXTWFF O PARSYNTH PRED PREDICATES PSLSPEC READ Real S SAT SIMPWFF SPEC SYNTH T \
    TRANS TRUE U URGENT V VALID VAR WRITE Word X Y Z abs acos array asin at atan bool boolean case \
    clock continuous cos count esac exp extend floor in init integer last ln main max min mod next \
    noncontinuous of pi pow process real resize running self signed sin sizeof sqrt swconst tan \
    time time_since time_until toint typeof union unsigned uwconst word word1 xnor xor";

/// Variables and the constants of enumerations share one space of names.
pub struct Names {
    /// How often each stem has been handed out.
    uses: FxHashMap<String, usize>,
    /// The identifier of each constant.
    pub constants: FxHashMap<String, String>,
}

impl Names {
    pub fn new() -> Self {
        let uses = RESERVED.split(' ').map(|word| (word.to_owned(), 1)).collect();
        Self { uses, constants: FxHashMap::default() }
    }

    /// The identifier of a constant, which is the same in every enumeration.
    pub fn constant(&mut self, name: &str) -> String {
        if !self.constants.contains_key(name) {
            let identifier = self.fresh(name);
            self.constants.insert(name.to_owned(), identifier);
        }
        self.constants[name].clone()
    }

    /// A new identifier that looks like `name`: `regs[2]` gives `regs_2`, and then `regs_2$2`.
    pub fn fresh(&mut self, name: &str) -> String {
        let kept = name.chars().filter(|c| !matches!(c, ']' | ')'));
        let mut stem: String =
            kept.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            stem.insert(0, '_');
        }
        let uses = self.uses.entry(stem.clone()).or_default();
        *uses += 1;
        if *uses == 1 { stem } else { format!("{stem}${uses}") }
    }
}
