//! Functions of up to six variables as truth tables, and their irredundant sums of products.
//!
//! After Minato, "Fast generation of prime-irredundant covers from binary decision diagrams" (1993).

pub type Truth = u64;

/// The table of each variable.
pub const VARIABLES: [Truth; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

/// One bit for each variable that must be true, and for each that must be false.
#[derive(Clone, Copy, Default)]
pub struct Implicant {
    pub high: u8,
    pub low: u8,
}

fn cofactors(table: Truth, variable: usize) -> (Truth, Truth) {
    let (low, high) = (table & !VARIABLES[variable], table & VARIABLES[variable]);
    (low | low << (1 << variable), high | high >> (1 << variable))
}

pub fn depends_on(table: Truth, variable: usize) -> bool {
    (table ^ table >> (1 << variable)) & !VARIABLES[variable] != 0
}

/// The table with two variables exchanged, of which `lower` is not the later.
pub fn swapped(table: Truth, lower: usize, upper: usize) -> Truth {
    let distance = (1 << upper) - (1 << lower);
    let moved = (table ^ table >> distance) & VARIABLES[lower] & !VARIABLES[upper];
    table ^ moved ^ moved << distance
}

/// Primes whose sum is the function, and none of which can be left out.
pub fn cover(table: Truth) -> Vec<Implicant> {
    let mut cubes = Vec::new();
    cover_between(table, table, VARIABLES.len(), Implicant::default(), &mut cubes);
    cubes
}

/// Covers all of `least` and no more than `most`, and returns what it has covered.
fn cover_between(
    least: Truth,
    most: Truth,
    variables: usize,
    within: Implicant,
    cubes: &mut Vec<Implicant>,
) -> Truth {
    if least == 0 {
        return 0;
    }
    if most == Truth::MAX {
        cubes.push(within);
        return most;
    }
    let top = (0..variables).rfind(|&at| depends_on(least, at) || depends_on(most, at));
    let top = top.expect("a function between the constants has a variable");
    let ((least0, least1), (most0, most1)) = (cofactors(least, top), cofactors(most, top));
    let (without, with) = (
        Implicant { low: within.low | 1 << top, ..within },
        Implicant { high: within.high | 1 << top, ..within },
    );
    let low = cover_between(least0 & !most1, most0, top, without, cubes);
    let high = cover_between(least1 & !most0, most1, top, with, cubes);
    let both = cover_between(least0 & !low | least1 & !high, most0 & most1, top, within, cubes);
    low & !VARIABLES[top] | high & VARIABLES[top] | both
}
