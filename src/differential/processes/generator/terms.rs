//! Expressions. Each that has an operator stands in brackets.

use refine_lang::model::CollectionKind::{self, List, Set};

use super::types::{FEW, Usage, call, constant, has_elements_within, is_ordered};
use super::writer::{Access, Source, Writer, occurs, offers};
use crate::differential::processes::reference::value::{Type, Variant};

fn is_int(ty: &Type) -> bool {
    matches!(ty, Type::Int(..))
}

fn is_collection(ty: &Type) -> bool {
    matches!(ty, Type::Collection(..))
}

impl Writer<'_> {
    /// For a place of this type, which it fits unless the writer is reckless.
    pub fn fitted(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            _ if self.dice.chance(if depth == 0 { 35 } else { 22 }) => self.literal(ty, depth),
            Type::Int(..) if self.is_reckless() => self.number(depth.max(1)),
            Type::Int(low, high) if depth > 0 && self.dice.chance(75) => {
                let (number, count) = (self.number(depth), high - low + 1);
                match self.dice.below(3) {
                    0 => format!("min(max({number}, {low}), {high})"),
                    _ if *low == 0 => format!("({number} % {count})"),
                    _ => format!("({number} % {count} + {low})"),
                }
            }
            Type::Int(..) => self.read(ty, 0),
            Type::Array(..) | Type::Collection(..) if depth > 0 => {
                let (kin, is_reckless) = (self.kin(ty), self.is_reckless());
                let given = if is_reckless || has_elements_within(&kin, ty) { &kin } else { ty };
                let value = self.evident(given, depth);
                match ty {
                    Type::Collection(kind, most, _) if *kind != Set && !is_reckless => {
                        format!(
                            "if size({value}) <= {most} then {value} else {} fi",
                            self.literal(ty, 0)
                        )
                    }
                    _ => value,
                }
            }
            _ => self.evident(ty, depth),
        }
    }

    pub fn index(&mut self, ty: &Type, depth: usize) -> String {
        // Otherwise an array that holds its own indices could be indexed without end.
        if depth == 0 && self.dice.chance(60) {
            self.literal(ty, 0)
        } else {
            self.fitted(ty, depth.saturating_sub(1))
        }
    }

    /// It needs a context that gives it its type.
    pub fn literal(&mut self, ty: &Type, depth: usize) -> String {
        let depth = depth.saturating_sub(1);
        match ty {
            Type::Symmetric(_) => {
                let plain = self.sources.iter().filter(|it| it.ty == *ty);
                self.dice.any(plain).expect("the anchor is in scope").text.clone()
            }
            Type::Variants(variants) => {
                let variant = self.dice.pick(variants);
                self.construction(&variant, depth)
            }
            Type::Array(index, element) => self.braces(element, index.count(), depth),
            Type::Collection(_, most, element) => match self.dice.below(1 + 2.min(*most)) {
                0 => "empty".to_owned(),
                count => self.braces(element, count, depth),
            },
            _ => constant(ty, self.dice).unwrap().to_string(),
        }
    }

    fn braces(&mut self, element: &Type, count: usize, depth: usize) -> String {
        let items: Vec<String> = (0..count).map(|_| self.fitted(element, depth)).collect();
        format!("{{{}}}", items.join(", "))
    }

    fn construction(&mut self, variant: &Variant, depth: usize) -> String {
        let (mut arguments, mut has_labels) = (Vec::new(), self.dice.chance(25));
        for field in &variant.fields {
            if field.default.is_some() && self.dice.chance(50) {
                has_labels = true;
                continue;
            }
            let value = self.fitted(&field.ty, depth);
            arguments.push(if has_labels { format!("{}: {value}", field.name) } else { value });
        }
        call(&variant.name, &arguments)
    }

    fn ascribed(&mut self, ty: &Type, depth: usize) -> String {
        let literal = self.literal(ty, depth);
        match ty {
            Type::Bool | Type::Int(..) | Type::Symmetric(_) | Type::Variants(_) => literal,
            _ => format!("({literal} : {})", self.types.spell(ty)),
        }
    }

    fn guarded(&mut self, access: Access) -> String {
        match self.guard(&access.guards) {
            None => access.text,
            Some(guard) if access.ty == Type::Bool => match self.dice.below(3) {
                0 => format!("({guard} & {})", access.text),
                1 => format!("({guard} => {})", access.text),
                _ => format!("(~({guard}) | {})", access.text),
            },
            Some(guard) => {
                let other = self.ascribed(&access.ty, 0);
                format!("if {guard} then {} else {other} fi", access.text)
            }
        }
    }

    /// A part of a variable if there is one of this type, and else a constant.
    fn read(&mut self, ty: &Type, depth: usize) -> String {
        match self.access(&|it| it == ty, depth) {
            Some(access) => self.guarded(access),
            None => self.ascribed(ty, depth),
        }
    }

    /// A type for an operand, mostly that of something in scope.
    pub fn some_type(&mut self, test: &dyn Fn(&Type) -> bool) -> Option<Type> {
        let is_data = |it: &Type| !matches!(it.unit(), Type::Event(_) | Type::Timer) && test(it);
        let seen = self.access(&is_data, 0).map(|it| it.ty).filter(|_| self.dice.chance(90));
        seen.or_else(|| self.dice.any(self.types.pool.iter().filter(|it| test(it))).cloned())
    }

    /// A type that mixes with this one.
    fn kin(&mut self, ty: &Type) -> Type {
        self.some_type(&|it| it.unbounded() == ty.unbounded()).unwrap_or_else(|| ty.clone())
    }

    /// Its elements may lie outside those of the type.
    fn mixed(&mut self, ty: &Type, depth: usize) -> String {
        let (kin, one) = (self.kin(ty), self.evident(ty, depth));
        match self.dice.below(4) {
            _ if kin == *ty || is_int(ty) => one,
            0 if is_collection(ty) => format!("({one} + {})", self.evident(&kin, depth)),
            1 => format!("if {} then {one} else {} fi", self.truth(0), self.evident(&kin, depth)),
            _ => self.evident(&kin, depth),
        }
    }

    /// A part of something that is computed.
    fn selection(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let whole = self.some_type(&|it| it != ty && offers(it, &|part| part == ty))?;
        let source = Source::new(format!("({})", self.evident(&whole, depth)), &whole);
        let access = self.descend(source, &|it| it == ty, true, depth);
        Some(self.guarded(access))
    }

    /// An operand beside one whose type is evident.
    fn loose(&mut self, ty: &Type, depth: usize) -> String {
        if self.dice.chance(45) { self.literal(ty, depth) } else { self.evident(ty, depth) }
    }

    /// It needs no context. An `int` or a collection may be too large for the type.
    pub fn evident(&mut self, ty: &Type, depth: usize) -> String {
        let Some(less) = depth.checked_sub(1) else { return self.read(ty, 0) };
        match (self.dice.below(100), ty) {
            (0..6, _) => {
                let condition = self.truth(less);
                let mut branches = [self.evident(ty, less), self.loose(ty, less)];
                self.dice.rng.shuffle(&mut branches);
                format!("if {condition} then {} else {} fi", branches[0], branches[1])
            }
            (6..9, _) => self.definition(ty, less),
            (9..16, _) => self.selection(ty, less).unwrap_or_else(|| self.read(ty, depth)),
            (_, Type::Bool) => self.truth(depth),
            (_, Type::Int(..)) => self.number(depth),
            (30.., Type::Range(_) | Type::Word(_)) => self.wrapping(ty, less),
            (25.., Type::Collection(kind, _, element)) => self.collection(ty, *kind, element, less),
            (75.., _) => self.ascribed(ty, depth),
            _ => self.read(ty, depth),
        }
    }

    fn definition(&mut self, ty: &Type, depth: usize) -> String {
        let (name, given) = (self.fresh('d'), self.some_type(&|_| true).unwrap());
        let parameter = Source::new(self.fresh('a'), &given);
        let body = self.apart(std::slice::from_ref(&parameter), |it| it.evident(ty, depth));
        self.members += &format!("def {name}({}) = {body}\n", parameter.text);
        format!("{name}({})", self.read(&given, depth))
    }

    fn wrapping(&mut self, ty: &Type, depth: usize) -> String {
        let (sign, left) = (self.dice.pick(&["+", "-"]), self.evident(ty, depth));
        match (self.dice.below(7), ty) {
            (0..2, _) => format!("({left} {sign} {})", self.variable_number(depth)),
            (2, _) => format!("({} : {})", self.variable_number(depth + 1), self.types.spell(ty)),
            (3, Type::Word(_)) => {
                let operator = self.dice.pick(&["&", "|", "^"]);
                format!("({left} {operator} {})", self.loose(ty, depth))
            }
            (4, Type::Word(_)) => format!("(~{left})"),
            _ => format!("({left} {sign} {})", self.loose(ty, depth)),
        }
    }

    fn collection(
        &mut self,
        ty: &Type,
        kind: CollectionKind,
        element: &Type,
        depth: usize,
    ) -> String {
        let left = self.evident(ty, depth);
        match (self.dice.below(6), kind) {
            (0..3, List) => format!("append({left}, {})", self.fitted(element, depth)),
            (0..3, _) => format!("({left} + {})", self.braces(element, 1, depth)),
            (3, _) if self.dice.chance(30) => format!("({} + {left})", self.literal(ty, depth)),
            (3, _) => format!("({left} + {})", self.loose(ty, depth)),
            (_, List) if self.is_reckless() => format!("tail({left})"),
            (_, List) => format!("if {left} = empty then empty else tail({left}) fi"),
            (4, _) if is_int(element) && self.dice.chance(50) => {
                format!("({left} - {{{}}})", self.number(depth))
            }
            (4, _) => format!("({left} - {})", self.mixed(ty, depth)),
            _ if self.dice.chance(25) => {
                let (condition, one, other) =
                    (self.truth(0), self.literal(ty, depth), self.literal(ty, depth));
                format!("({left} - if {condition} then {one} else {other} fi)")
            }
            _ => format!("({left} - {})", self.loose(ty, depth)),
        }
    }

    /// An `int` that is no literal, which would have to lie within the type that it meets.
    fn variable_number(&mut self, depth: usize) -> String {
        let (number, truth) = (self.number(depth), self.truth(0));
        if self.dice.chance(70) { format!("({number} + int({truth}))") } else { number }
    }

    pub fn number(&mut self, depth: usize) -> String {
        let less = depth.saturating_sub(1);
        let choice = if depth == 0 { self.dice.below(9) } else { 2 + self.dice.below(20) };
        let written = match choice {
            1..6 => self.access(&is_int, less).map(|it| self.guarded(it)),
            6 => {
                self.some_type(&is_collection).map(|it| format!("size({})", self.mixed(&it, less)))
            }
            7..9 => {
                let ty = self.some_type(&|it| it.modulus().is_some() || *it == Type::Bool);
                ty.map(|it| format!("int({})", self.evident(&it, less)))
            }
            9..15 => {
                let operator = self.dice.pick(&["+", "+", "-", "*"]);
                Some(format!("({} {operator} {})", self.number(less), self.number(less)))
            }
            15..18 => Some(self.division(less)),
            18 => {
                let function = self.dice.pick(&["min", "max"]);
                Some(format!("{function}({}, {})", self.number(less), self.number(less)))
            }
            19 => Some(format!("(-({}))", self.number(less))),
            20 => Some(self.quantified("count", less)),
            21 => self
                .some_type(&is_int)
                .map(|ty| format!("({} : {})", self.fitted(&ty, less), self.types.spell(&ty))),
            _ => None,
        };
        written.unwrap_or_else(|| {
            self.dice.pick(&["0", "1", "1", "1", "2", "3", "7", "-1", "-2"]).to_owned()
        })
    }

    fn division(&mut self, depth: usize) -> String {
        let (left, operator) = (self.number(depth), self.dice.pick(&["/", "%"]));
        let right = self.variable_number(depth);
        match self.dice.below(3) {
            _ if self.is_reckless() => format!("({left} {operator} {right})"),
            0 => format!("({left} {operator} {})", self.dice.pick(&[2, 3, 4, -2, -3])),
            _ => format!("if {right} = 0 then 1 else {left} {operator} {right} fi"),
        }
    }

    /// `x in D`, with the binder. For a loop the order of `D` must be one that the manual gives.
    pub fn binder(&mut self, depth: usize, usage: Usage) -> (String, Source) {
        let name = self.fresh('x');
        let suits = |it: &Type| usage != Usage::Loop || is_ordered(it);
        let is_domain = |it: &Type| matches!(it, Type::Collection(kind, _, element) if *kind == List || suits(element));
        let (domain, ty) = match self.some_type(&is_domain).filter(|_| self.dice.chance(60)) {
            Some(ty) => (self.evident(&ty, depth), ty.element().clone()),
            None if self.dice.chance(12) => {
                let ty = Type::Int(-1, 2);
                (format!("{{({}), {}}}", self.fitted(&ty, 1), self.fitted(&ty, 1)), ty)
            }
            None if self.dice.chance(20) => {
                let low = self.dice.pick(&[-1, 0, 1]);
                (format!("({low}..{})", low + 2), Type::Int(low, low + 2))
            }
            None => {
                let ty = self.some_type(&|it| it.count() <= FEW && suits(it)).unwrap();
                self.types.domain(&ty, usage)
            }
        };
        (format!("{name} in {domain}"), Source::new(name, &ty))
    }

    fn quantified(&mut self, quantifier: &str, depth: usize) -> String {
        let (heading, binder) = self.binder(depth, Usage::Each);
        format!("({quantifier} {heading} : {})", self.binding(&[binder], |it| it.truth(depth)))
    }

    pub fn truth(&mut self, depth: usize) -> String {
        let less = depth.saturating_sub(1);
        let order = self.dice.pick(&["<", "<=", ">", ">="]);
        let written = match self.dice.below(if depth == 0 { 12 } else { 22 }) {
            0..2 => self.access(&|it| *it == Type::Bool, less).map(|it| self.guarded(it)),
            2 => self
                .access(&|it| *it == Type::Timer, less)
                .map(|it| format!("running({})", it.text)),
            3..5 => {
                self.access(&|it| matches!(it, Type::Event(_)), less).map(|it| occurs(&it.text))
            }
            5 => self.some_type(&|it| !it.variants().is_empty()).map(|ty| {
                format!("({} is {})", self.evident(&ty, less), self.dice.pick(ty.variants()).name)
            }),
            6 => self.some_type(&|it| it.modulus().is_some()).map(|ty| {
                let spelt = self.types.spell(&ty);
                format!(
                    "(({} : {spelt}) {order} ({} : {spelt}))",
                    self.evident(&ty, less),
                    self.read(&ty, less)
                )
            }),
            7..9 => self.some_type(&is_int).map(|ty| {
                format!("({} {order} {})", self.evident(&ty, less), self.loose(&ty, less))
            }),
            12..14 => Some(format!("({} {order} {})", self.number(less), self.number(less))),
            14..16 => self.membership(less),
            16 => Some(format!("(~{})", self.truth(less))),
            17..20 => {
                let operator = self.dice.pick(&["&", "&", "|", "|", "=>", "^", "<=>"]);
                Some(format!("({} {operator} {})", self.truth(less), self.truth(less)))
            }
            20.. => {
                let quantifier = self.dice.pick(&["forall", "exists"]);
                Some(self.quantified(quantifier, less))
            }
            _ => None,
        };
        written.unwrap_or_else(|| {
            let (ty, operator) = (self.some_type(&|_| true).unwrap(), self.dice.pick(&["=", "!="]));
            let mut sides = [self.mixed(&ty, less), self.loose(&ty, less)];
            sides.rotate_left(usize::from(self.dice.chance(15)));
            format!("({} {operator} {})", sides[0], sides[1])
        })
    }

    fn membership(&mut self, depth: usize) -> Option<String> {
        if self.dice.chance(20) {
            let ty = self.some_type(&|it| !is_collection(it.unit()))?;
            return Some(format!("({} in {})", self.evident(&ty, depth), self.braces(&ty, 2, 0)));
        }
        let ty = self.some_type(&is_collection)?;
        Some(format!("({} in {})", self.loose(ty.element(), depth), self.mixed(&ty, depth)))
    }

    /// A `when`, a `where` or the guard of a command.
    pub fn condition(&mut self) -> String {
        let site = self.dice.enter();
        let depth = self.dice.pick(&[0, 1, 1, 2]);
        let truth = self.truth(depth);
        let truth = if site.is_loosened { format!("({truth} | {})", self.truth(0)) } else { truth };
        self.dice.leave(site);
        truth
    }

    /// `x in D` over more values than are ever listed, a condition that few of them meet, and `x`.
    pub fn large_binder(&mut self) -> Option<(String, String, Source)> {
        let large = self.types.large.clone().filter(|_| self.dice.chance(45))?;
        let (name, (domain, ty)) = (self.fresh('x'), self.types.domain(&large, Usage::Pick));
        let number = self.number(0);
        let condition = match ty {
            Type::Variants(_) => format!("({name}.hi = {number} & {name}.lo < 2)"),
            Type::Word(_) => format!("(int({name}) % 255 = {number})"),
            _ => format!("({name} % 129 = {number})"),
        };
        Some((format!("{name} in {domain}"), condition, Source::new(name, &ty)))
    }
}
