"""The problems that are in the repository, but for the unseen ones."""

from dataclasses import replace

from .problems import BENCHES, ROOT, Constants, Murphi, Problem, Promela, Verdict, defines

CLASSICS, TCP, TUNED, EXAMPLES = BENCHES / "classics", BENCHES / "tcp", BENCHES / "problems", ROOT / "examples"
NO_EAGER_WITNESS = {"treiber", "tso", "brp"}
CLASSIC_SIZES = [
    ("go-back-n", 5, "Impl"), ("ring-buffer", 12, "Impl"), ("german", 8, "Impl"), ("two-phase", 24, "Impl"),
    ("two-phase", 24, "Flat"), ("milner", 64, "Impl"), ("filter", 4, "Impl"),
]
FAVOURITES = {"ring-buffer": "NuSMV -dynamic", "parity": "NuSMV", "dme-ring": "NuSMV", "dme-mutex": "NuSMV"}


def classic(stem: str, size: int, module: str = "Impl", is_faulty: bool = False) -> Problem:
    constants: Constants = {"N": size, "BUG": is_faulty}
    twin = CLASSICS / f"{stem}.m"
    return Problem(
        f"{stem}{'-flat' * (module == 'Flat')}-{size}{'-faulty' * is_faulty}", CLASSICS / f"{stem}.rm", module,
        options=defines(constants), expected=Verdict.FAILS if is_faulty else Verdict.HOLDS,
        is_exportable=stem not in NO_EAGER_WITNESS, murphi=Murphi(twin, constants) if twin.exists() else None,
        favourite=FAVOURITES.get(stem),
    )


def tcp(has_any_initial_number: bool) -> Problem:
    name, states = ("tcp-any-number", 4_711_814) if has_any_initial_number else ("tcp", 73_674)
    twin = Promela(TCP / "net.pml", {"K": 1, "N": 1, "ANYISS": has_any_initial_number}, depth=1_000, states=states)
    options = defines({"KK": 1, "AnyIss": has_any_initial_number})
    return Problem(name, TCP / "Net.rm", "Net", "Stream", TCP / "Stream.rm", options=options, promela=twin)


def classics() -> list[Problem]:
    return [*(classic(*size) for size in CLASSIC_SIZES), tcp(has_any_initial_number=False)]


def large() -> list[Problem]:
    return [
        classic("go-back-n", 7), classic("ring-buffer", 18), classic("german", 16), classic("two-phase", 128),
        classic("two-phase", 128, "Flat"), classic("milner", 512), classic("filter", 5),
    ]


def without_witness() -> list[Problem]:
    return [classic("treiber", 3), classic("tso", 16), classic("brp", 10)]


def enumerable() -> list[Problem]:
    return [tcp(has_any_initial_number=True), classic("german", 5)]


def liveness() -> list[Problem]:
    def of_tcp(name: str, expected: Verdict) -> Problem:
        options = defines({"KK": 1, "AnyIss": False, "N": 0, "SimOpen": False})
        return Problem(
            f"tcp-{name}", TCP / "Net.rm", "Net", properties=TCP / "Net.spec", selected=(name,), options=options,
            expected=expected,
        )

    def of_classic(stem: str, size: int, module: str) -> Problem:
        return Problem(
            f"{stem}-{size}-live", CLASSICS / f"{stem}.rm", module, properties=CLASSICS / f"{stem}.spec",
            options=defines({"N": size}),
        )

    holding = ["established", "both_timewait", "no_finwait2_vs_estab", "can_close"]
    # The two ends may answer each other's ACKs for ever, and then no timer runs out.
    failing = ["closes", "closes_weak"]
    return [
        *(of_tcp(name, Verdict.HOLDS) for name in holding), *(of_tcp(name, Verdict.FAILS) for name in failing),
        of_classic("go-back-n", 3, "Open"), of_classic("milner", 64, "Impl"), of_classic("filter", 4, "Open"),
    ]


def faults() -> list[Problem]:
    sizes = [*CLASSIC_SIZES, ("treiber", 2, "Impl"), ("tso", 12, "Impl"), ("brp", 6, "Impl")]
    ring = Problem(
        "dme-ring-50-faulty", EXAMPLES / "dme" / "Impl.rm", spec_file=EXAMPLES / "dme" / "Spec.rm",
        options=defines({"N": 50, "Early": True}), expected=Verdict.FAILS, within=2,
    )
    return [*(classic(*size, is_faulty=True) for size in sizes), *tuned_faults(), ring]


def examples() -> list[Problem]:
    sizes = [("go-back-n", "GoBackN", 5), ("two-phase", "TwoPhase", 24), ("german", "German", 8), ("treiber", "Treiber", 2)]
    return [
        replace(atoms := classic(stem, size), name=f"{atoms.name}-processes", file=EXAMPLES / stem / f"{file}.rm", atoms=atoms)
        for stem, file, size in sizes
    ]


def tuned_faults() -> list[Problem]:
    names = ["dme-mutex-8-faulty", "parity-8-faulty", "pipeline-6-faulty"]
    return [Problem(name, TUNED / f"{name}.rm", expected=Verdict.FAILS) for name in names]


def tuned() -> list[Problem]:
    def family(name: str, sizes: list[int], beyond_peers: list[int]) -> list[Problem]:
        return [
            Problem(
                f"{name}-{size}", TUNED / f"{name}-{size}.rm", is_exportable=size in sizes,
                favourite=FAVOURITES.get(name), curve=(name, size),
            )
            for size in sizes + beyond_peers
        ]

    return [
        *family("pipeline", [2, 6], beyond_peers=[32]),
        *family("leader", [8, 24], beyond_peers=[]),
        *family("philosophers", [8, 64], beyond_peers=[1000]),
        *family("parity", [8, 32], beyond_peers=[128]),
        *family("dme-ring", [8, 12], beyond_peers=[100, 1000]),
        *family("dme-mutex", [8, 12], beyond_peers=[32, 128]),
        Problem("dme-mutex-8-ctl", TUNED / "dme-mutex-8.rm", properties=TUNED / "dme-mutex.spec"),
        Problem("dme-mutex-8-ltl", TUNED / "dme-mutex-8.rm", properties=TUNED / "dme-mutex-fair.spec"),
        *tuned_faults(),
    ]
