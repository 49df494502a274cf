//! Files in memory, and the values of expressions.

use std::io;
use std::path::{Path, PathBuf};

use refine_lang::model::{BinaryOp, Class, Expr, ExprKind, Module, Time, Value, VarId};
use refine_lang::source::Sources;
use refine_lang::{Diagnostic, Dialect, Files, Loader, Settings};

pub struct Memory(pub Vec<(PathBuf, Vec<u8>)>);

impl Files for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|(name, _)| name == path);
        file.map(|(_, bytes)| bytes.clone()).ok_or(io::ErrorKind::NotFound.into())
    }
}

pub fn loader(files: &[(&str, &str)], settings: Settings) -> Loader {
    let files = files.iter().map(|(name, text)| (name.into(), text.as_bytes().to_vec()));
    Loader::new(settings, Box::new(Memory(files.collect())))
}

pub fn mocha() -> Settings {
    Settings { dialect: Dialect::Mocha, ..Settings::default() }
}

pub fn defining(name: &str, value: &str) -> Settings {
    Settings { defines: vec![(name.into(), value.into())], ..Settings::default() }
}

pub struct Loaded {
    pub module: Option<Module>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Loaded {
    /// Loads a module of the first file.
    pub fn new(files: &[(&str, &str)], name: Option<&str>, settings: Settings) -> Self {
        Self::by(loader(files, settings), files[0].0, name)
    }

    pub fn by(mut loader: Loader, path: &str, name: Option<&str>) -> Self {
        let module = loader.module(Path::new(path), name);
        let (sources, diagnostics) = loader.finish();
        Self { module, sources, diagnostics }
    }

    /// The module `M` of a text.
    pub fn text(text: &str) -> Self {
        Self::new(&[("m.rm", text)], Some("M"), Settings::default())
    }

    pub fn rendered(&self) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources, false)).collect()
    }

    pub fn codes(&self) -> Vec<&'static str> {
        self.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
    }

    /// The module, which must have loaded without so much as a warning.
    #[track_caller]
    pub fn clean(self) -> Module {
        assert!(self.diagnostics.is_empty(), "{}", self.rendered());
        self.module.expect("no module, and no error")
    }
}

#[track_caller]
pub fn load(text: &str) -> Module {
    Loaded::text(text).clean()
}

/// The text has just this error, which under `--mocha` is a warning.
#[track_caller]
pub fn assert_refused(text: &str, code: &str) {
    for (settings, loads) in [(Settings::default(), false), (mocha(), true)] {
        let loaded = Loaded::new(&[("m.rm", text)], Some("M"), settings);
        assert_eq!((loaded.codes(), loaded.module.is_some()), (vec![code], loads), "{text}");
    }
}

/// The codes of the diagnostics for a property file about the module `M` of a text.
pub fn property_codes(model: &str, properties: &str, settings: Settings) -> Vec<&'static str> {
    let mut loader = loader(&[("m.rm", model), ("m.spec", properties)], settings);
    let module = loader.module(Path::new("m.rm"), Some("M")).expect("the model loads");
    if let Some(file) = loader.property_file(Path::new("m.spec")) {
        loader.properties(&file, &file.those(|_, _| true), Path::new("m.rm"), &module);
    }
    loader.finish().1.iter().map(|diagnostic| diagnostic.code).collect()
}

/// A module `M` whose one command has this guard over these inputs.
pub fn guarded(inputs: &str, names: &str, guard: &str) -> String {
    format!(
        "module M\n  external {inputs}\n  interface out : bool\n  atom controls out reads {names}\n    \
         update\n      [] {guard} -> out' := true\n  endatom\nendmodule\n"
    )
}

/// Each variable as `class name : type`.
pub fn declarations(module: &Module) -> Vec<String> {
    let class = |var: VarId| match module[var].class {
        Class::Private => "private",
        Class::Interface => "interface",
        Class::External => "external",
    };
    module.decls.iter().map(|d| format!("{} {} : {}", class(d.vars[0]), d.name, d.ty)).collect()
}

pub fn names<'a>(module: &'a Module, vars: &[VarId]) -> Vec<&'a str> {
    let mut names: Vec<&str> = vars.iter().map(|&var| module[var].name.as_str()).collect();
    names.sort_unstable();
    names
}

/// Runs a test on the stack that the crate asks for.
pub fn with_large_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap();
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The `.rm` files below a folder.
pub fn models_in(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(models_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "rm") {
            found.push(path);
        }
    }
    found.sort();
    found
}

pub fn evaluate(expr: &Expr, var: &impl Fn(VarId, Time) -> Value) -> Value {
    let of = |inner: &Expr| evaluate(inner, var);
    let max = expr.sort().max();
    match expr.kind() {
        ExprKind::Const(value) => *value,
        ExprKind::Var(id, time) => var(*id, *time),
        ExprKind::Word(bits, time) => {
            bits.iter().rev().fold(0, |word, &b| word << 1 | var(b, *time))
        }
        ExprKind::Bit(word, bit) => of(word) >> bit & 1,
        ExprKind::Not(inner) => !of(inner) & max,
        ExprKind::Convert(inner) => (u128::from(of(inner)) % (u128::from(max) + 1)) as Value,
        ExprKind::If { condition, then, otherwise } => {
            of(if of(condition) == 1 { then } else { otherwise })
        }
        ExprKind::Select { index, options } => of(&options[of(index) as usize]),
        ExprKind::Binary(op, left, right) => {
            assert_eq!(left.sort(), right.sort());
            let (a, b, size) = (of(left), of(right), u128::from(max) + 1);
            match op {
                BinaryOp::And => a & b,
                BinaryOp::Or => a | b,
                BinaryOp::Xor => a ^ b,
                BinaryOp::Implies => (!a | b) & max,
                BinaryOp::Iff => !(a ^ b) & max,
                BinaryOp::Eq => (a == b).into(),
                BinaryOp::Ne => (a != b).into(),
                BinaryOp::Lt => (a < b).into(),
                BinaryOp::Le => (a <= b).into(),
                BinaryOp::Gt => (a > b).into(),
                BinaryOp::Ge => (a >= b).into(),
                BinaryOp::Add => ((u128::from(a) + u128::from(b)) % size) as Value,
                BinaryOp::Sub => ((u128::from(a) + size - u128::from(b)) % size) as Value,
                BinaryOp::Mul => (u128::from(a) * u128::from(b) % size) as Value,
                BinaryOp::Div => a.checked_div(b).unwrap_or(max),
                BinaryOp::Rem => a.checked_rem(b).unwrap_or(a),
            }
        }
    }
}

/// A value for each scalar and time that depends only on its name and the seed.
pub fn valuation(module: &Module, seed: u64) -> impl Fn(VarId, Time) -> Value {
    move |var, time| {
        let start = seed * 2 + u64::from(time == Time::New);
        let mix = |state: u64, byte: u8| fastrand::Rng::with_seed(state ^ u64::from(byte)).u64(..);
        let state = module[var].name.bytes().fold(fastrand::Rng::with_seed(start).u64(..), mix);
        fastrand::Rng::with_seed(state).u64(0..=module[var].sort.max())
    }
}
