//! A task's claim to the time.

use super::Fuel;

/// What a contender in a race can come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It ends by itself, given the time.
    Decider,
    /// It ends only if there is a fault.
    Refuter,
    /// It may miss a fault for ever.
    Sampler,
}

/// A task's claim to the time, against its siblings.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub weight: f64,
    pub role: Role,
    /// Whether it runs only on a core that nothing else wants.
    pub is_spare: bool,
    /// Whether it stands little chance once a rival has searched far deeper.
    pub must_keep_up: bool,
    /// It starts once a rival of weight 1 has run this long, or a core is free.
    pub delay: Fuel,
    /// Whether it leaves a free core alone until then, as one does that is slow to set up and to stop.
    pub is_patient: bool,
}

impl Share {
    pub const WHOLE: Self = Self::of(1.0, Role::Decider);

    pub const fn of(weight: f64, role: Role) -> Self {
        Self {
            weight,
            role,
            is_spare: false,
            must_keep_up: false,
            delay: Fuel::ZERO,
            is_patient: false,
        }
    }

    pub const fn after(self, delay: Fuel) -> Self {
        Self { delay, ..self }
    }

    pub const fn patient(self) -> Self {
        Self { is_patient: true, ..self }
    }

    pub const fn keeping_up(self) -> Self {
        Self { must_keep_up: true, ..self }
    }

    pub const fn spare(self) -> Self {
        Self { is_spare: true, ..self }
    }
}
