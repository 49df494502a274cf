//! What an induction proves for every size, the reference confirms for the first ones.

use crate::compose::Standing;
use crate::refinement::Relation;
use fastrand::Rng;
use refine_lang::model::{Module, Type};
use refine_lang::proof::Lemma;

use crate::differential::generator::recursive::RandomInduction;
use crate::differential::harness::{Tally, load, seeds};
use crate::differential::reference::Reference;
use crate::differential::written_proofs::{holds, lemmas_of, one_of, standings};

/// The reference matches whole declarations, but a specification may have a part of an array.
fn by_scalars(whole: Module) -> Module {
    let mut module = Module { decls: Vec::new(), vars: Vec::new(), ..whole.clone() };
    for var in &whole.vars {
        module.declare(&var.name, Type::Plain(var.sort.clone()), var.class, whole.span());
    }
    module
}

/// Whether `Top(size)` is a network, and refines `Spec`.
fn is_true(text: &str, size: u32, relation: Relation) -> bool {
    let (Ok(imp), Ok(spec)) = (load(text, &format!("Top({size})")), load(text, "Spec")) else {
        return false;
    };
    Reference::new(&by_scalars(imp), &by_scalars(spec))
        .is_ok_and(|reference| holds(reference.answers(), relation))
}

#[test]
fn random_wirings_hold_for_the_first_sizes() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let RandomInduction { text, sizes, traits } = RandomInduction::new(seed);
        let rulings = lemmas_of(&text).ok().and_then(|lemmas| {
            let all = lemmas.iter().position(|lemma| lemma.name == "all")?;
            Some(standings(&lemmas).ok()?.split_off(all))
        });
        let outcome = match rulings.as_deref() {
            Some([(Standing::Proved, relation), instances @ ..]) => {
                for size in sizes {
                    assert!(is_true(&text, size, *relation), "seed {seed}, size {size}:\n{text}");
                }
                let is_proved =
                    |(standing, _): &(Standing, _)| matches!(standing, Standing::Proved);
                assert!(instances.iter().all(is_proved), "seed {seed}: {instances:?}\n{text}");
                "proved"
            }
            Some(_) => "not proved",
            None => "refused",
        };
        tally.add(traits.into_iter().chain(["any"]).map(|it| (it, outcome)));
    }
    for outcome in ["proved", "not proved"] {
        tally.expect(("any", outcome), 25);
        for wanted in RandomInduction::TRAITS {
            tally.expect((wanted, outcome), 2);
        }
    }
    tally.expect(("any", "refused"), 2);
}

/// A module with the output `out`, which may look at `inputs` and at a private flag.
fn random_stage(rng: &mut Rng, name: &str, inputs: &[&str]) -> String {
    let seen: Vec<&str> = inputs.iter().copied().chain(["out"]).collect();
    let mut commands = String::new();
    for _ in 0..rng.u32(1..4) {
        let (var, value) = (one_of(rng, &seen), rng.u32(0..3));
        let guard =
            [format!("{var} = {value}"), format!("{var} != {value}"), "flag".into(), "true".into()];
        let effect =
            [format!("out' := {value}"), format!("out' := {var}"), "flag' := ~flag".into()];
        commands += &format!("[] {} -> {}\n", one_of(rng, &guard), one_of(rng, &effect));
    }
    let declared: String =
        inputs.iter().map(|input| format!("external {input} : (0..2) ")).collect();
    format!(
        "module {name} {declared} interface out : (0..2) private flag : bool
           {} atom controls out, flag reads flag, {}
             init [] true -> out' := 0; flag' := false update {commands} endatom endmodule\n",
        one_of(rng, &["", "lazy", "lazy"]),
        seen.join(", "),
    )
}

#[test]
fn random_chains_with_private_state_hold_for_the_first_sizes() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let mut text = random_stage(rng, "Inv", &[]) + &random_stage(rng, "Cell", &["mid"]);
        text += &if rng.bool() { random_stage(rng, "Base", &[]) } else { "Base := Inv\n".into() };
        text += "Net(n) := if n = 0 then Base else hide mid in Net(n - 1)[out := mid] || Cell endhide fi\n";
        let relation = one_of(rng, &["trace", "stutter", "stutter", "simulation"]);
        text += &format!("lemma all: Net(n) refines Inv under {relation} by induction on n");
        let (standing, relation) = standings(&lemmas_of(&text).unwrap()).unwrap().pop().unwrap();
        let is_proved = matches!(standing, Standing::Proved);
        for size in (0..3).filter(|_| is_proved) {
            let (net, inv) = (load(&text, &format!("Net({size})")), load(&text, "Inv"));
            let answers = Reference::new(&net.unwrap(), &inv.unwrap()).unwrap().answers();
            assert!(holds(answers, relation), "seed {seed}, size {size}:\n{text}");
        }
        tally.add([is_proved]);
    }
    tally.expect(true, 10);
    tally.expect(false, 10);
}

const LOW: &str = "module Low interface out : bool
  atom controls out init update [] true -> out' := false endatom endmodule\n";

/// A definition that only recurses, so that its instances are cheap.
fn random_recursion(rng: &mut Rng, depth: u32) -> String {
    let (a, b) = (rng.u32(1..4), one_of(rng, &[0, 1, 2, 3, 40, 5000]));
    if depth == 0 {
        let arguments = [
            format!("n - {a}, m"),
            format!("n - {a}, m + 1"),
            format!("n / {a}, m"),
            format!("n - n / {a}, m"),
            format!("n * {a} / 3, m"),
            format!("n % {a}, m"),
            format!("n, m - {a}"),
            format!("n, m + {a}"),
            format!("(n + m) / {a}, m"),
            format!("m, n - {a}"),
            format!("n + {a}, m / 2"),
        ];
        return format!("Net({})", one_of(rng, &arguments));
    }
    let size = one_of(rng, &["n", "n", "m", "n % 3", "n + m"]);
    let then = if rng.bool() { "Low".to_owned() } else { random_recursion(rng, depth - 1) };
    let otherwise = random_recursion(rng, depth - 1);
    format!("if {size} {} {b} then {then} else {otherwise} fi", one_of(rng, &["=", "<=", ">"]))
}

#[test]
fn a_recursion_that_is_accepted_ends() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let end = one_of(
            rng,
            &["n <= 0", "n = 0", "n = 1", "n <= 1 | m <= 0", "n <= 2 | m <= 2", "n <= m"],
        );
        let depth = rng.u32(0..3);
        let text = format!(
            "{LOW} Net(n, m) := if {end} then Low else {} fi
             lemma all: Net(k, 7) refines Low by induction on k",
            random_recursion(rng, depth)
        );
        let lemmas = lemmas_of(&text);
        tally.add([lemmas.is_ok()]);
        let Some(Lemma { statement, .. }) = lemmas.iter().flatten().last() else { continue };
        let least = statement.split_once(">= ").map_or(0, |(_, least)| least.parse().unwrap());
        for size in (least..least + 8).chain([31, 32, 33, 40, 41, 97, 120].map(|more| least + more))
        {
            let network = load(&text, &format!("Net({size}, 7)"));
            assert!(network.is_ok(), "seed {seed}, size {size}:\n{text}");
        }
    }
    tally.expect(true, 25);
    tally.expect(false, 25);
}

#[test]
fn an_instance_of_another_network_is_rejected() {
    let proof = |last: &str| {
        let text = format!(
            "{LOW} module Not external old : bool interface out : bool
               atom controls out awaits old init update [] true -> out' := ~old' endatom endmodule
             Net(n) := if n = 0 then Low else {last} fi
             lemma all: Net(n) refines Low by induction on n
             lemma one: Net(1) refines Low by hiding all(1)"
        );
        lemmas_of(&text).unwrap()
    };
    let mut lemmas = proof("Net(n - 1)");
    let forged = proof("hide old in Net(n - 1)[out := old] || Not endhide");
    let instance = lemmas.len() - 2;
    assert!(matches!(standings(&lemmas).unwrap()[instance].0, Standing::Proved));
    lemmas[instance..].clone_from_slice(&forged[instance..]);
    let standings = standings(&lemmas).unwrap();
    let [.., (Standing::Proved, _), (Standing::Rejected(why), _), (Standing::Blocked(_), _)] =
        &standings[..]
    else {
        panic!("{standings:?}");
    };
    assert_eq!(why.reason, "`Net(1)` is built in a way that is no case of `all`");
}
